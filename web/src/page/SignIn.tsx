import { useState } from "preact/hooks";
import { Client, explain, hasStatus, withQuery } from "../net/client";
import { Blank, Problem } from "../ui/Notice";
import { msg, t } from "../words/words";
import { badLink, base } from "./route";

const DETAIL = msg(
  "Sign in to the application that this chat belongs to, or open the link that `frontdesk serve` printed. You can also paste a token.",
);

function linkProblem(): string {
  if (!badLink) return "";
  if (badLink === "expired") return t("That sign-in link has expired, so you are signed out.");
  if (badLink === "too-large") return t("That sign-in link is too long, so you are signed out.");
  return t("That sign-in link is not valid, so you are signed out.");
}

export function SignIn() {
  const [token, setToken] = useState("");
  const [problem, setProblem] = useState(linkProblem);
  const submit = async (event: Event) => {
    event.preventDefault();
    const client = new Client(base);
    try {
      // The server trades the token for a cookie. The reload then opens what was asked for.
      await client.request(withQuery("./", { token: token.trim() }));
      await client.get("api/me");
      location.reload();
    } catch (error) {
      setProblem(hasStatus(error, 401) ? t("That token is wrong or has expired.") : explain(error));
    }
  };
  return (
    <Blank icon="lock" title={t("Sign in to continue")} detail={t(DETAIL)}>
      <form class="stack tight sign-in" onSubmit={submit}>
        <div class="row">
          <input
            class="grow"
            type="password"
            aria-label={t("Token")}
            placeholder={t("Token")}
            autocomplete="off"
            required
            value={token}
            onInput={(event) => setToken(event.currentTarget.value)}
          />
          <button type="submit" class="button primary">
            {t("Sign in")}
          </button>
        </div>
        <div role="alert">{problem && <Problem message={problem} />}</div>
      </form>
    </Blank>
  );
}
