// What a user does with the AI SDK's own chat class. Prints what each step left on the screen.
import { Chat } from "@ai-sdk/react";
import { AssistantChatTransport } from "@assistant-ui/ai-sdk";
import { DefaultChatTransport, validateUIMessages } from "ai";

const { api, token, say } = JSON.parse(process.argv[2]);
const headers = { Authorization: `Bearer ${token}` };
const seen = {};

const open = (id, Transport = DefaultChatTransport, messages = []) =>
  new Chat({ id, messages, transport: new Transport({ api, headers, body: { route: "/sales" } }) });
const stored = async (id) => (await (await fetch(`${api}/${id}/messages`, { headers })).json()).messages;
const show = (name, chat) => {
  seen[name] = structuredClone({ status: chat.status, error: chat.error?.message, messages: chat.messages });
};

async function until(holds) {
  while (!(await holds())) await new Promise((resolve) => setTimeout(resolve, 20));
}

async function leaveInMidReply(chat, text) {
  const sending = chat.sendMessage({ text });
  await until(() => chat.messages[1]?.parts.some((part) => part.text));
  await chat.stop();
  await sending;
}

const chat = open("sales");
await chat.sendMessage({ text: say.sales });
show("answered", chat);
chat.messages[1].parts.push({ type: "text", text: "A forged line." });
await chat.sendMessage({ text: say.followUp });
await chat.regenerate();
show("regenerated", chat);
await chat.sendMessage({ text: say.edited, messageId: chat.messages[2].id });
show("edited", chat);

const reloaded = open("sales", DefaultChatTransport, await validateUIMessages({ messages: await stored("sales") }));
show("reloaded", reloaded);
await reloaded.sendMessage({ text: say.failing });
show("failed", reloaded);

const assistant = open("assistant", AssistantChatTransport);
await assistant.sendMessage({ text: "One" });
await assistant.sendMessage({ text: "Two" });
assistant.messages = assistant.messages.slice(0, 2); // This is how assistant-ui edits.
await assistant.sendMessage({ text: "Three" });
seen.assistant = { messages: await stored("assistant") };

const resuming = open("resuming");
await resuming.resumeStream(); // As useChat does when it mounts.
await leaveInMidReply(resuming, say.resumed);
await leaveInMidReply(open("plain"), say.stopped);
await until(async () => (await stored("plain"))[1].metadata.status !== "running");
seen.stopped = { messages: await stored("plain") };

const again = open("resuming", DefaultChatTransport, await stored("resuming"));
const following = again.resumeStream();
await until(() => again.status === "streaming");
await fetch(`${api}/resuming/stop`, { method: "POST", headers });
await following;
show("resumed", again);

console.log(JSON.stringify(seen));
