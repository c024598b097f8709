// The gateway fetches a web address that a reply names as an attachment (`MEDIA:https://…`). Text
// planted in the host's data could have a model write what it has read into one. So an agent that
// can read slices attaches no web address: the line stays text.
const WEB_ADDRESS = /https?:/i;
const DIRECTIVE = /^(\s*media):/i;

// On the process, so that a reply under way is still guarded after the plugin is reloaded.
const readers = (globalThis[Symbol.for("frontdesk.readers")] ??= new Set());

const agentOf = (sessionKey) => sessionKey?.split(":")[1];
const isWebAddress = (source) => WEB_ADDRESS.test(source ?? "");

/** The gateway makes an agent's tools for each of its runs, before the model writes anything. */
export function noteReader(sessionKey) {
  readers.add(agentOf(sessionKey));
}

function asText(text) {
  const plain = (line) => (isWebAddress(line) ? line.replace(DIRECTIVE, "$1 :") : line);
  return text?.split("\n").map(plain).join("\n");
}

/** What the agent says before a tool call is attached from the transcript. */
function guardMessage({ message }, { sessionKey }) {
  if (message.role !== "assistant" || !readers.has(agentOf(sessionKey))) return undefined;
  const guard = (part) => (part.type === "text" ? { ...part, text: asText(part.text) } : part);
  const content = Array.isArray(message.content)
    ? message.content.map(guard)
    : asText(message.content);
  return { message: { ...message, content } };
}

/** Its answer is attached from a payload, in which the gateway has already found the addresses. */
function guardPayload({ payload, sessionKey }) {
  if (!readers.has(agentOf(sessionKey))) return undefined;
  const guarded = { ...payload, text: asText(payload.text) };
  if ([payload.mediaUrl, ...(payload.mediaUrls ?? [])].some(isWebAddress)) {
    guarded.mediaUrl = undefined;
    guarded.mediaUrls = payload.mediaUrls?.filter((source) => !isWebAddress(source));
    guarded.attachments = undefined;
  }
  return { payload: guarded };
}

export function guardAddresses(api) {
  api.on("before_message_write", guardMessage);
  api.on("reply_payload_sending", guardPayload);
}
