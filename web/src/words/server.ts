// The server's own texts that are translated whole, because they tell the reader what to do.
import { humanize } from "../ui/format";
import { msg, t, wordingOf } from "./words";

const SERVER_TEXTS = [
  msg("The assistant is not available right now. Try again in a moment."),
  msg("The model account is out of credit. Check its billing."),
  msg("The model's answer was cut short by its length limit."),
  msg("The model's content filter blocked this question or its answer. Try other words."),
  msg(
    "This question is too long for the model's context, even without earlier messages. Ask a shorter one, or for less data.",
  ),
  msg("{name} is not a kind of file that can be read. Text, PDF, DOCX and XLSX files can be."),
  msg("{name} is not a kind of file that can be read. Save it as {format}."),
  msg("The encoding of {name} is not known. Save it as UTF-8."),
  msg("{name} cannot be read. It may be damaged, or protected by a password."),
  msg("{name} holds too much to read. Send a part of it."),
  msg("{name} holds too much text. Send a part of it."),
  msg("{name} is a picture, which cannot be read here."),
  msg("{name} has no text in it. A scan or a picture cannot be read here."),
  msg("{name} is too long. Files may hold {count} characters."),
  msg("An attachment was refused for its type or size."),
  msg("The message is too large with its files. Send fewer at once."),
  msg("Your stored files would pass the limit of {size}. Delete some chats."),
  msg("The limit is {count} messages a minute. Wait a moment."),
  msg("Today's {count} tokens are used up. They renew at 00:00 UTC."),
  msg("You have {count} replies under way, which is the limit. Wait for one."),
  msg("{count} messages are waiting here, which is the limit."),
  msg("This chat has {count} versions, which is the limit. Start a new one."),
  msg("A reply is under way here. Wait for it, or stop it."),
  msg("The gateway lets only the device that asked for this reply stop it. Stop it there."),
  msg("The assistant could not take that. Try again, or start a new chat."),
  msg("The assistant no longer has that. Start a new chat."),
  msg("{field} held a secret, which is not kept. Edit it and type that again."),
  msg("{field} must be at most {count} characters."),
  msg("{field} is not a model that the server will answer with. Check its spelling."),
  msg("{field} must not contain the NUL character."),
  msg("{field} is not one of the models on offer."),
  msg("{field} is not a question that the agent still has."),
  msg("{field} must be an agent, such as {name}."),
  msg("{field} cannot be an agent, since this server does not ask through the gateway."),
  msg("{field} is not an agent that this server allows."),
  msg("That reply is still under way. Stop it before you try again."),
  msg("That conversation has only just begun. Send the message again."),
  msg("The conversation is too long for the agent's model. Start a new one."),

  // For operators, on setting up a gateway.
  msg(
    "OpenClaw is not configured. Start OpenClaw on this machine, or set baseUrl and authToken in openclaw/config.json in the data folder (or OPENCLAW_BASE_URL and OPENCLAW_AUTH_TOKEN), then restart Frontdesk.",
  ),
  msg("OpenClaw is switched off: enabled is false in its connection settings."),
  msg("The OpenClaw gateway cannot be reached. Check that it is running."),
  msg("The gateway did not answer within {count} ms."),
  msg("The gateway is starting or cannot do that now. Try again."),
  msg("The gateway failed (HTTP {status}). Try again."),
  msg("The gateway rejected the request (HTTP {status})."),
  msg("The gateway rejected the request. Its log says why."),
  msg("The gateway's answer was not understood. Check that baseUrl points at OpenClaw."),
  msg(
    "The gateway's TLS certificate is not trusted. Set caFile in its connection settings to a copy of it: OpenClaw keeps its own in gateway/tls/gateway-cert.pem in its state folder.",
  ),
  msg(
    "The gateway refused Frontdesk's token. Set OPENCLAW_AUTH_TOKEN, or authToken in openclaw/config.json, to the gateway's own token.",
  ),
  msg(
    "The gateway did not grant Frontdesk the scopes operator.read and operator.write. Approve them on the gateway's machine: see `openclaw devices list`.",
  ),
  msg("The gateway waits for pairing. On its machine, run `{command}`."),
  msg(
    "The gateway does not speak protocol version 4. Update whichever of OpenClaw and Frontdesk is older.",
  ),
  msg("The gateway has seen too many failed sign-ins. Check the token, then wait a few minutes."),
  msg(
    "The gateway refused Frontdesk's device key. Check that the clocks of both machines are right.",
  ),
  msg(
    "The gateway's /v1/responses is off. Set gateway.http.endpoints.responses.enabled to true in OpenClaw's config.",
  ),
  msg("This needs the gateway's socket, and transport is set to http."),
  msg("This session is archived in OpenClaw. Restore it there."),
  msg("The agent's model refused OpenClaw's key or sign-in."),

  // From Kitchen's plugin.
  msg("Add this host name to `FRONTDESK_KITCHEN_HOSTS` where Kitchen runs."),
  msg("The plugin's connection.json cannot be read. Run `frontdesk plugin install kitchen` again."),
  msg("Frontdesk cannot be reached. Is `frontdesk serve` running?"),
  msg("Frontdesk refused the token. Run `frontdesk plugin install kitchen` again."),
];

/** The API's fields that a person knows under another name. */
const FIELDS: Record<string, string> = {
  appName: msg("App"),
  repoPath: msg("Repository"),
  directoryPath: msg("Directory"),
  firstMessage: msg("Message"),
  editOf: msg("Message"),
  retryOf: msg("Message"),
  label: msg("Title"),
  modelOverride: msg("Model"),
  q: msg("Search"),
};

/** A field's path, such as `context.repoPath`, means something to a program but not to a person. */
export function fieldName(path: string): string {
  const name = path.split(".").findLast((part) => /\D/.test(part)) ?? "";
  return FIELDS[name] ?? humanize(name);
}

/** `message` in the reader's language, if that has it, or has the text that it was made from. */
export function serverText(message: string): string | undefined {
  if (wordingOf(message)) return t(message);
  for (const text of SERVER_TEXTS.filter(wordingOf)) {
    const values = patternOf(text).exec(message)?.groups;
    if (!values) continue;
    const count = Number(values.count?.replaceAll(",", ""));
    return t(text, { ...values, count, field: t(values.field ?? "") });
  }
  return undefined;
}

function patternOf(text: string): RegExp {
  const literal = text.replace(/[.?()]/g, "\\$&");
  return new RegExp(`^${literal.replace(/\{(\w+)\}/g, "(?<$1>.+)")}$`);
}
