// The Vercel AI SDK on a plain Node server, streaming to its own chat hook.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { convertToModelMessages, stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

globalThis.AI_SDK_LOG_WARNINGS = false;

const provider = { baseURL: process.env.MODEL_URL, apiKey: "none" };
const api = process.env.MODEL_API;
const model =
  api === "anthropic"
    ? (await import("@ai-sdk/anthropic")).createAnthropic(provider)("paced")
    : (await import("@ai-sdk/openai")).createOpenAI(provider)[api]("paced");
const rows = Array.from({ length: 30 }, (_, n) => ({ store: `Store ${n}`, revenue: 4217 + n }));
const tools = {
  read_sales: tool({
    description: "Revenue per store.",
    inputSchema: z.object({ store: z.string() }),
    execute: async () => rows,
  }),
};

createServer(async (request, response) => {
  const messages = await convertToModelMessages((await json(request)).messages);
  const result = streamText({ model, messages, tools, stopWhen: stepCountIs(6) });
  result.pipeUIMessageStreamToResponse(response);
}).listen({ host: "127.0.0.1", port: Number(process.env.PORT), backlog: 2048 });
