// Starts Kitchen as the gateway would: node kitchen_host.mjs PACKAGE_FOLDER PORT
import { readFileSync } from "node:fs";
import { homedir } from "node:os";

const [folder, port] = process.argv.slice(2);
const { default: kitchen } = await import(`${folder}/dist/openclaw/index.mjs`);
const handlers = {};
kitchen.register({
  pluginConfig: { host: "127.0.0.1", port: Number(port) },
  config: JSON.parse(readFileSync(`${homedir()}/.openclaw/openclaw.json`, "utf8")),
  logger: console,
  registerCli() {},
  on: (event, handler) => Object.assign(handlers, { [event]: handler }),
  runtime: {
    system: { runCommandWithTimeout: async () => ({ code: 0, stdout: "[]", stderr: "" }) },
  },
});
await handlers.gateway_start();
