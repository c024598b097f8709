// Passes the tab's calls on to Frontdesk with the plugin's token, which never leaves this server.
const { readFile } = require("node:fs/promises");
const { join } = require("node:path");

const TIMEOUT_MS = 30_000;
const CALLS = [
  /^GET strings\.json$/,
  /^(GET|POST) api\/concierge\/config$/,
  /^GET api\/concierge\/conversations(\/[\w-]+(\/export)?)?(\?.*)?$/,
  /^GET api\/files\/\w+$/,
  /^DELETE api\/concierge\/conversations\/[\w-]+$/,
];
const REINSTALL = "Run `frontdesk plugin install kitchen` again.";

const refuse = (status, error) => ({ status, data: { error } });

/** Kitchen has no login on loopback and parses any body, so any site could post to it. */
function isFromTab({ method, headers }) {
  // Another site cannot add a header without a preflight, which Kitchen does not grant.
  const site = headers["sec-fetch-site"] ?? "same-origin";
  return method === "POST" && headers["x-frontdesk-tab"] === "1" && site === "same-origin";
}

/** A site that points its own name at this machine would be same-origin with Kitchen. */
function isKnownHost({ headers }) {
  const listed = process.env.FRONTDESK_KITCHEN_HOSTS?.toLowerCase().match(/[^\s,]+/g) ?? [];
  const name = URL.parse(`http://${headers.host}`)?.hostname ?? "";
  const literal = /^(localhost|[\d.]+|\[.+\])$/.test(name);
  return literal || listed.includes(name);
}

/** `frontdesk plugin install kitchen --team` maps a Kitchen team, or with "*" all the others. */
function frontdeskTeam({ teams }, kitchenTeam) {
  const mapped = new Map(Object.entries(teams ?? {}));
  return mapped.get(kitchenTeam) ?? mapped.get("*") ?? kitchenTeam;
}

/** Code that the tab loads on demand. It holds no secret. */
async function part(name) {
  const file = join(__dirname, `part-${name}.js`);
  const code = /^[a-z]+$/.test(name) && (await readFile(file, "utf8").catch(() => null));
  return code ? { status: 200, data: { code } } : refuse(404, "No such part.");
}

exports.handleRequest = async (request) => {
  if (request.path === "/part") return part(request.query.name);
  if (request.path !== "/call") return refuse(404, "No such route.");
  if (!isFromTab(request)) return refuse(403, "Only the Frontdesk tab may call this.");
  if (!isKnownHost(request)) {
    return refuse(403, "Add this host name to `FRONTDESK_KITCHEN_HOSTS` where Kitchen runs.");
  }
  // Kitchen checks that the plugin is enabled for a team, except for none and for "default".
  const team = request.query.teamId;
  if (!team || team === "default") return refuse(400, "teamId must name a Kitchen team.");
  const { method, route, body } = request.body ?? {};
  if (!CALLS.some((call) => call.test(`${method} ${route}`))) {
    return refuse(403, "The plugin does not pass on that call.");
  }

  let connection;
  try {
    connection = JSON.parse(await readFile(join(__dirname, "connection.json"), "utf8"));
  } catch {
    return refuse(503, `The plugin's connection.json cannot be read. ${REINSTALL}`);
  }
  try {
    const response = await fetch(`${connection.url.replace(/\/$/, "")}/${route}`, {
      method,
      body: method === "POST" ? String(body) : undefined,
      headers: {
        Authorization: `Bearer ${connection.token}`,
        "Content-Type": "application/json",
        "X-Frontdesk-Team": encodeURIComponent(frontdeskTeam(connection, team)),
      },
      redirect: "error",
      cache: "no-store",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.status === 401) return refuse(502, `Frontdesk refused the token. ${REINSTALL}`);
    const base64 = Buffer.from(await response.arrayBuffer()).toString("base64");
    return { status: 200, data: { status: response.status, base64 } };
  } catch {
    return refuse(502, "Frontdesk cannot be reached. Is `frontdesk serve` running?");
  }
};
