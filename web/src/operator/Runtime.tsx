import { useState } from "preact/hooks";
import type { GatewayStatus, JobList, SubagentList } from "../types";
import { Dialog } from "../ui/Dialog";
import { Fold } from "../ui/Fold";
import { formatNumber, formatTime, humanize } from "../ui/format";
import { Grid } from "../ui/Grid";
import { Icon } from "../ui/Icon";
import { Blank } from "../ui/Notice";
import { Await, useClient, useRemote } from "../ui/remote";

const yesNo = (flag: boolean) => (flag ? "Yes" : "No");
const when = (iso: string | null) => (iso ? formatTime(iso) : "–");

/** The gateway's state, and the way to what it does in the background. */
export function Runtime(props: { status: GatewayStatus; onOpen(sessionKey: string): void }) {
  const { label, configured, reachable, defaultSession, runtime, transport } = props.status;
  const [shown, setShown] = useState<"Jobs" | "Sub-agents" | null>(null);
  const close = () => setShown(null);
  const state = reachable ? "Connected" : configured ? "Unreachable" : "Not set up";
  const facts = {
    Configured: yesNo(configured),
    Reachable: yesNo(reachable),
    "Default session": defaultSession ?? "None",
    Version: runtime?.version,
    Sessions: runtime && formatNumber(runtime.sessionsCount),
    Transport: transport && { socket: "Socket", http: "HTTP" }[transport],
  };
  const summary = (
    <>
      <span class={`dot ${reachable ? "good" : configured ? "bad" : ""}`} />
      <strong class="clip grow">{label}</strong>
      <span>{state}</span>
    </>
  );
  return (
    <section class="runtime" aria-label="Runtime">
      {reachable && (
        <div class="row tight">
          <button type="button" class="button quiet small grow" onClick={() => setShown("Jobs")}>
            <Icon name="clock" />
            Jobs
          </button>
          <button
            type="button"
            class="button quiet small grow"
            onClick={() => setShown("Sub-agents")}
          >
            <Icon name="fork" />
            Sub-agents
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
                    <dt>{name}</dt>
                    <dd>{value}</dd>
                  </div>
                ),
            )}
          </dl>
        )}
      </Fold>
      {shown && (
        <Dialog title={shown} wide onClose={close}>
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
          label="Jobs"
          rows={jobs}
          empty={<Blank icon="clock" title="No jobs" detail="The gateway has nothing scheduled." />}
          columns={{
            Job: (job) => job.name,
            Schedule: (job) => <code>{job.schedule}</code>,
            Agent: (job) => job.agentId ?? "–",
            "Next run": (job) => (job.enabled ? when(job.nextRunAt) : <Badge word="paused" />),
            "Last run": (job) => (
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
  const detail = "Tasks that an agent hands to another appear here.";
  return (
    <Await remote={remote}>
      {({ subagents }) => (
        <Grid
          label="Sub-agents"
          rows={subagents}
          empty={<Blank icon="fork" title="No sub-agents" detail={detail} />}
          columns={{
            Task: ({ title, sessionKey }) =>
              sessionKey ? (
                <button type="button" class="link" onClick={() => onOpen(sessionKey)}>
                  {title}
                </button>
              ) : (
                title
              ),
            Status: (task) => <Badge word={task.status} />,
            Agent: (task) => task.agentId ?? "–",
            Started: (task) => when(task.startedAt),
            Ended: (task) => when(task.endedAt),
          }}
        />
      )}
    </Await>
  );
}

function Badge({ word }: { word: string }) {
  const failed = ["error", "failed", "timed_out"].includes(word);
  return <span class={`badge ${failed ? "warn" : ""}`}>{humanize(word)}</span>;
}
