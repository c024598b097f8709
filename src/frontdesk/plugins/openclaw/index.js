// Registers the currychat.* methods on an OpenClaw gateway and forwards each call to Frontdesk,
// which holds every rule.
import { readFile } from "node:fs/promises";
import { join } from "node:path";

const SCOPES = {
  "currychat.bootstrap": "operator.read",
  "currychat.sessions.get": "operator.read",
  "currychat.sessions.list": "operator.read",
  "currychat.sessions.history": "operator.read",
  "currychat.sessions.create": "operator.write",
  "currychat.sessions.patch": "operator.write",
  "currychat.chat.send": "operator.write",
  "currychat.tools.invoke": "operator.write",
};
const TIMEOUT_MS = 120_000;

function configHeaders({ agentAllowlist, bootstrapIncludeSessionSummary } = {}) {
  return {
    ...(agentAllowlist && { "X-Frontdesk-Agents": JSON.stringify(agentAllowlist) }),
    ...(bootstrapIncludeSessionSummary && { "X-Frontdesk-Session-Summary": "1" }),
  };
}

async function forward(api, method, params) {
  // Read for each call, so that installing again takes effect at once.
  const { url, token } = JSON.parse(await readFile(join(api.rootDir, "connection.json"), "utf8"));
  const response = await fetch(`${url}/api/rpc/${method}`, {
    method: "POST",
    headers: {
      Authorization: `Bearer ${token}`,
      "Content-Type": "application/json",
      ...configHeaders(api.pluginConfig),
    },
    body: JSON.stringify(params ?? {}),
    redirect: "error",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  return { status: response.status, body: await response.json() };
}

/** The gateway has few error codes, so Frontdesk's own goes in the details. */
function refusal({ status, body }) {
  const retryable = status === 429 || status >= 500;
  const code = retryable ? "UNAVAILABLE" : "INVALID_REQUEST";
  return { code, message: body.error ?? `HTTP ${status}`, retryable, details: { code: body.code } };
}

export default {
  id: "currychat",
  name: "Frontdesk",
  register(api) {
    for (const [method, scope] of Object.entries(SCOPES)) {
      const handle = async ({ params, respond }) => {
        const reply = await forward(api, method, params).catch((error) => {
          api.logger.warn(`${method} did not reach Frontdesk: ${error.cause?.code ?? error.name}`);
          const body = { error: "Frontdesk is not reachable.", code: "FRONTDESK_UNREACHABLE" };
          return { status: 503, body };
        });
        if (reply.status === 200) respond(true, reply.body);
        else respond(false, undefined, refusal(reply));
      };
      api.registerGatewayMethod(method, handle, { scope });
    }
  },
};
