// The Vercel AI SDK on a plain Node server, streaming to its own chat hook.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { createOpenAI } from "@ai-sdk/openai";
import { convertToModelMessages, stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

const model = createOpenAI({ baseURL: process.env.MODEL_URL, apiKey: "none" }).responses("paced");
const tools = {
  read_sales: tool({
    description: "Revenue per store.",
    inputSchema: z.object({ store: z.string() }),
    execute: async () => "4,217",
  }),
};

createServer(async (request, response) => {
  const messages = await convertToModelMessages((await json(request)).messages);
  const result = streamText({ model, messages, tools, stopWhen: stepCountIs(6) });
  result.pipeUIMessageStreamToResponse(response);
}).listen({ host: "127.0.0.1", port: Number(process.env.PORT), backlog: 2048 });
