import { expect, test } from "vitest";
import type { Message, RunEvent, Tool } from "../types";
import { applyEvent, newMessage, withNewest, withOlder, withReply } from "./messages";

const said = (id: string) => newMessage({ id, role: "user", status: "completed", createdAt: "" });
const page = (ids: string, older: string | null) => ({ messages: [...ids].map(said), older });
const ids = ({ messages }: { messages: Message[] }) => messages.map(({ id }) => id).join("");
const tool = (status: Tool["status"]): Tool => ({
  ...{ type: "tool", id: "t", name: "exec", label: null, status },
  ...{ arguments: null, result: null, truncated: false },
});

test("a snapshot replaces all that came before it", () => {
  const events: RunEvent[] = [
    { type: "delta", text: "old" },
    { ...tool("running"), id: "gone" },
    { type: "snapshot", text: "new", marks: [tool("running")] },
    { type: "delta", text: " text" },
    tool("done"),
  ];
  const reply = events.reduce(applyEvent, newMessage({ id: "r", role: "assistant" }));
  expect([reply.content, reply.tools]).toEqual(["new text", [tool("done")]]);
});

test("a reply stands after its own question, before those that wait", () => {
  const asked = (runId: string) => newMessage({ id: runId, runId, role: "user", status: "queued" });
  const reply = newMessage({ id: "r", runId: "a", role: "assistant" });
  const messages = withReply([asked("a"), asked("b")], reply);
  expect(messages.map(({ id, status }) => `${id} ${status}`)).toEqual([
    "a completed",
    "r running",
    "b queued",
  ]);
});

test("older pages stay when the newest page joins them, and unchanged messages are not redrawn", () => {
  const loaded = withOlder(page("cd", "before c"), page("ab", "before a"));
  const merged = withNewest(loaded, page("de", "before d"));
  expect([ids(merged), merged.older]).toEqual(["abcde", "before a"]);
  expect(merged.messages[3]).toBe(loaded.messages[3]);
});

test("older pages go when there would be a gap", () => {
  const merged = withNewest(page("ab", null), page("yz", "before y"));
  expect([ids(merged), merged.older]).toEqual(["yz", "before y"]);
});
