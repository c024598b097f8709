import type { ComponentChildren } from "preact";
import { t } from "../words/words";
import { Icon, type IconName } from "./Icon";

/** Text from the server, in which commands and settings stand between backticks. */
export function Hint({ text }: { text: string }) {
  return <>{text.split("`").map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</>;
}

/** Something went wrong here. The children are what can be done about it. */
export function Problem({ message, children }: { message: string; children?: ComponentChildren }) {
  return (
    <div class="problem">
      <Icon name="alert" />
      <p dir="auto">
        <Hint text={message} />
      </p>
      {children}
    </div>
  );
}

interface BlankProps {
  icon: IconName;
  title: string;
  detail?: string;
  children?: ComponentChildren;
}

/** Fills a space that has nothing else to show, and says why. */
export function Blank({ icon, title, detail, children }: BlankProps) {
  return (
    <div class="blank">
      <span class="emblem">
        <Icon name={icon} />
      </span>
      <h2>{title}</h2>
      {detail && (
        <p>
          <Hint text={detail} />
        </p>
      )}
      {children}
    </div>
  );
}

export function Loading() {
  return (
    <div class="loading" role="img" aria-label={t("Loading")}>
      <span class="spinner" />
    </div>
  );
}

export function RetryButton(props: { onClick(): void; class?: string }) {
  return (
    <button type="button" class={`button small ${props.class ?? ""}`} onClick={props.onClick}>
      <Icon name="refresh" />
      {t("Retry")}
    </button>
  );
}
