// One chat through OpenClaw's own client. Arguments: node_modules, URL, token, message.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const [modules, url, token, message] = process.argv.slice(2);
const load = (name) => import(pathToFileURL(createRequire(`${modules}/`).resolve(name)));
const { GatewayClient } = await load("@openclaw/gateway-client");

const connected = Promise.withResolvers();
const ended = Promise.withResolvers();
const seen = { events: [], gaps: [] };
const client = new GatewayClient({
  url,
  token,
  onHelloOk: connected.resolve,
  onConnectError: connected.reject,
  onGap: (gap) => seen.gaps.push(gap),
  onEvent: ({ event, payload }) => {
    if (event !== "chat") return;
    seen.events.push(payload);
    if (["final", "error", "aborted"].includes(payload.state)) ended.resolve();
  },
});

client.start();
try {
  seen.hello = await connected.promise;
  const { session } = await client.request("currychat.sessions.create", { agentId: "desk" });
  const { sessionKey } = session;
  const { gatewayRequest } = await client.request("currychat.chat.send", { sessionKey, message });
  seen.accepted = await client.request(gatewayRequest.method, gatewayRequest.params);
  await ended.promise;
  seen.history = await client.request("currychat.sessions.history", { sessionKey });
  seen.passedThrough = await client.request("config.get", {}).catch((error) => error.gatewayCode);
} catch (error) {
  seen.error = error.message;
}
client.stop();
console.log(JSON.stringify(seen));
