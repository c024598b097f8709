// Registers the currychat.* methods and the tools that read slices on an OpenClaw gateway, and
// forwards each call to Frontdesk, which holds every rule.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { guardAddresses, noteReader } from "./addresses.js";
import { TOOLS } from "./tools.js";

const SCOPES = {
  "currychat.bootstrap": "operator.read",
  "currychat.sessions.get": "operator.read",
  "currychat.sessions.list": "operator.read",
  "currychat.sessions.history": "operator.read",
  "currychat.questions.list": "operator.read",
  "currychat.questions.answer": "operator.write",
  "currychat.sessions.delete": "operator.write",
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

async function post(api, path, params, signal) {
  // Read for each call, so that installing again takes effect at once.
  const { url, token } = JSON.parse(await readFile(join(api.rootDir, "connection.json"), "utf8"));
  const response = await fetch(`${url}/api/${path}`, {
    method: "POST",
    headers: {
      Authorization: `Bearer ${token}`,
      "Content-Type": "application/json",
      ...configHeaders(api.pluginConfig),
    },
    body: JSON.stringify(params ?? {}),
    redirect: "error",
    signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), signal].filter(Boolean)),
  });
  return { status: response.status, body: await response.json() };
}

function forward(api, path, params, signal) {
  return post(api, path, params, signal).catch((error) => {
    api.logger.warn(`${path} did not reach Frontdesk: ${error.cause?.code ?? error.name}`);
    const body = { error: "Frontdesk is not reachable.", code: "FRONTDESK_UNREACHABLE" };
    return { status: 503, body };
  });
}

/** The gateway has few error codes, so Frontdesk's own goes in the details. */
function refusal({ status, body }) {
  const retryable = status === 429 || status >= 500;
  const code = retryable ? "UNAVAILABLE" : "INVALID_REQUEST";
  return { code, message: body.error ?? `HTTP ${status}`, retryable, details: { code: body.code } };
}

function registerMethod(api, method, scope) {
  const handle = async ({ params, respond }) => {
    const reply = await forward(api, `rpc/${method}`, params);
    if (reply.status === 200) respond(true, reply.body);
    else respond(false, undefined, refusal(reply));
  };
  api.registerGatewayMethod(method, handle, { scope });
}

function registerTool(api, verb, tool) {
  const name = `frontdesk_${verb}`;
  const toolFor = (context) => ({
    ...tool,
    name,
    // Offered as it is, and not behind the gateway's search for tools.
    catalogMode: "direct-only",
    async execute(callId, args, signal) {
      context.assertInvocationCurrent();
      // The gateway names the session. Nothing that the model wrote says who is asking.
      const call = { sessionKey: context.sessionKey, callId, arguments: args };
      const { status, body } = await forward(api, `agent-tools/${verb}`, call, signal);
      if (status !== 200) throw new Error(body.error ?? `HTTP ${status}`);
      return { content: [{ type: "text", text: body.text }], details: {} };
    },
  });
  const create = (context) => {
    noteReader(context.sessionKey);
    return toolFor(context);
  };
  api.registerTool({ contextVersion: 2, create }, { name, optional: true });
}

export default {
  id: "currychat",
  name: "Frontdesk",
  register(api) {
    for (const [method, scope] of Object.entries(SCOPES)) registerMethod(api, method, scope);
    for (const [verb, tool] of Object.entries(TOOLS)) registerTool(api, verb, tool);
    guardAddresses(api);
  },
};
