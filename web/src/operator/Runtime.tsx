import { useState } from "preact/hooks";
import type { GatewayStatus, JobList, SubagentList } from "../types";
import { Dialog } from "../ui/Dialog";
import { Fold } from "../ui/Fold";
import { formatMoment, formatNumber, formatTime, humanize } from "../ui/format";
import { Grid } from "../ui/Grid";
import { Icon } from "../ui/Icon";
import { Blank } from "../ui/Notice";
import { Await, useClient, useRemote } from "../ui/remote";
import { msg, t } from "../words/words";

/** The gateway's words for how a job or a sub-agent stands. */
const STATES: Record<string, string> = {
  queued: msg("Queued"),
  running: msg("Running"),
  ok: msg("Done"),
  done: msg("Done"),
  completed: msg("Done"),
  succeeded: msg("Done"),
  error: msg("Failed"),
  failed: msg("Failed"),
  cancelled: msg("Cancelled"),
  skipped: msg("Skipped"),
  timed_out: msg("Timed out"),
  lost: msg("Not finished"),
};

const yesNo = (flag: boolean) => (flag ? t("Yes") : t("No"));
const when = (iso: string | null) => (iso ? formatTime(iso) : "–");

/** The gateway's state, and the way to what it does in the background. */
export function Runtime(props: { status: GatewayStatus; onOpen(sessionKey: string): void }) {
  const { label, configured, reachable, defaultSession, runtime, transport } = props.status;
  const [shown, setShown] = useState<"Jobs" | "Sub-agents" | null>(null);
  const close = () => setShown(null);
  const state = reachable ? t("Connected") : configured ? t("Unreachable") : t("Not set up");
  const facts = {
    [msg("Configured")]: yesNo(configured),
    [msg("Reachable")]: yesNo(reachable),
    [msg("Default session")]: defaultSession ?? t("None"),
    [msg("Version")]: runtime?.version,
    [msg("Sessions")]: runtime && formatNumber(runtime.sessionsCount),
    [msg("Transport")]: transport && { socket: t("Socket"), http: "HTTP" }[transport],
  };
  const summary = (
    <>
      <span class={`dot ${reachable ? "good" : configured ? "bad" : ""}`} />
      <strong class="clip grow">{label}</strong>
      <span>{state}</span>
    </>
  );
  return (
    <section class="runtime" aria-label={t("Runtime")}>
      {reachable && (
        <div class="row tight">
          <button type="button" class="button quiet small grow" onClick={() => setShown("Jobs")}>
            <Icon name="clock" />
            {t("Jobs")}
          </button>
          <button
            type="button"
            class="button quiet small grow"
            onClick={() => setShown("Sub-agents")}
          >
            <Icon name="fork" />
            {t("Sub-agents")}
          </button>
        </div>
      )}
      <Fold summary={summary}>
        {() => (
          <dl class="facts">
            {Object.entries(facts).map(
              ([name, value]) =>
                value && (
                  <div key={name}>
                    <dt>{t(name)}</dt>
                    <dd>{value}</dd>
                  </div>
                ),
            )}
          </dl>
        )}
      </Fold>
      {shown && (
        <Dialog title={t(shown)} wide onClose={close}>
          {shown === "Jobs" ? (
            <Jobs />
          ) : (
            <Subagents
              onOpen={(key) => {
                close();
                props.onOpen(key);
              }}
            />
          )}
        </Dialog>
      )}
    </section>
  );
}

function Jobs() {
  const client = useClient();
  const remote = useRemote(() => client.get<JobList>("api/openclaw/jobs"), []);
  return (
    <Await remote={remote}>
      {({ jobs }) => (
        <Grid
          label={t("Jobs")}
          rows={jobs}
          empty={
            <Blank
              icon="clock"
              title={t("No jobs")}
              detail={t("The gateway has nothing scheduled.")}
            />
          }
          columns={{
            [msg("Job")]: (job) => job.name,
            [msg("Schedule")]: (job) => <Schedule text={job.schedule} />,
            [msg("Agent")]: (job) => job.agentId ?? "–",
            [msg("Next run")]: (job) =>
              job.enabled ? when(job.nextRunAt) : <span class="badge">{t("Paused")}</span>,
            [msg("Last run")]: (job) => (
              <>
                {when(job.lastRunAt)} {job.lastStatus && <Badge word={job.lastStatus} />}
              </>
            ),
          }}
        />
      )}
    </Await>
  );
}

function Subagents({ onOpen }: { onOpen(sessionKey: string): void }) {
  const client = useClient();
  const remote = useRemote(() => client.get<SubagentList>("api/openclaw/subagents"), []);
  const detail = t("Tasks that an agent hands to another appear here.");
  return (
    <Await remote={remote}>
      {({ subagents }) => (
        <Grid
          label={t("Sub-agents")}
          rows={subagents}
          empty={<Blank icon="fork" title={t("No sub-agents")} detail={detail} />}
          columns={{
            [msg("Task")]: ({ title, sessionKey }) =>
              sessionKey ? (
                <button type="button" class="link" onClick={() => onOpen(sessionKey)}>
                  {title}
                </button>
              ) : (
                title
              ),
            [msg("Status")]: (task) => <Badge word={task.status} />,
            [msg("Agent")]: (task) => task.agentId ?? "–",
            [msg("Started")]: (task) => when(task.startedAt),
            [msg("Ended")]: (task) => when(task.endedAt),
          }}
        />
      )}
    </Await>
  );
}

/** `text` is "at" and a time, "every" and a period, or a cron expression. */
function Schedule({ text }: { text: string }) {
  const value = text.slice(text.indexOf(" ") + 1);
  if (text.startsWith("every ")) return <>{t("Every {period}", { period: value })}</>;
  if (text.startsWith("at ") && Date.parse(value)) return <>{formatMoment(value)}</>;
  return <code>{text}</code>;
}

function Badge({ word }: { word: string }) {
  const failed = ["error", "failed", "timed_out"].includes(word);
  return <span class={`badge ${failed ? "warn" : ""}`}>{t(STATES[word] ?? humanize(word))}</span>;
}
