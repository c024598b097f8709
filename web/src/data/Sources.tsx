import type { Source } from "../types";
import { Icon } from "../ui/Icon";
import { safeHref } from "../ui/links";
import { t } from "../words/words";

export function Sources({ sources }: { sources: Omit<Source, "figures">[] }) {
  if (!sources.length) return null;
  return (
    <ul class="sources" aria-label={t("Sources")}>
      {sources.map(({ label, href, partial }, index) => {
        const target = safeHref(href);
        const Tag = target ? "a" : "span";
        return (
          <li key={index}>
            <Tag class="chip" href={target}>
              <Icon name={target ? "link" : "table"} />
              <bdi>{label}</bdi>
              {partial && <small>{t("partial")}</small>}
            </Tag>
          </li>
        );
      })}
    </ul>
  );
}
