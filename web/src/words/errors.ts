import type { ErrorReply } from "../types";
import { primaryOf } from "./choose";
import { serverText } from "./server";
import { language, msg, t, wordingOf } from "./words";

type Code = ErrorReply["code"];

const MODEL_AWAY = msg("The model cannot answer now. Try again in a moment.");
const MODEL_UNUSABLE = msg("The model is not set up correctly. Tell an administrator.");
const GATEWAY_AWAY = msg("The agents cannot be reached now. Try again in a moment.");
const GATEWAY_UNUSABLE = msg("The agents are not set up correctly. Tell an administrator.");
const REFUSED = msg("This was not accepted.");
const BAD_SETTINGS = msg("Check the gateway's connection settings.");
const FAULT = msg("Something went wrong on the server.");

const BY_CODE: Partial<Record<Code, string>> = {
  VALIDATION_ERROR: REFUSED,
  CONFLICT: REFUSED,
  METHOD_NOT_ALLOWED: REFUSED,
  UNAUTHENTICATED: msg("You are signed out."),
  USER_CHANGED: msg("Someone else has signed in since this page opened."),
  FORBIDDEN: msg("You may not do this."),
  FEATURE_DISABLED: msg("This feature is switched off."),
  AGENT_NOT_ALLOWED: msg("This agent is not available to you."),
  NOT_FOUND: msg("This was not found."),
  PAYLOAD_TOO_LARGE: msg("This is too large."),
  RATE_LIMITED: msg("A limit was reached. Try again later."),
  INTERRUPTED: msg("The reply did not finish."),
  REPLY_TOO_LONG: msg("The reply was too long, and was cut."),
  AGENT_FAILED: msg("The agent could not answer."),
  MODEL_UNCONFIGURED: MODEL_UNUSABLE,
  MODEL_UNAUTHORIZED: MODEL_UNUSABLE,
  MODEL_RATE_LIMITED: MODEL_AWAY,
  MODEL_UNREACHABLE: MODEL_AWAY,
  MODEL_INCOMPLETE: msg("The reply did not finish."),
  MODEL_FAILED: msg("The model could not answer."),
  OPENCLAW_UNCONFIGURED: GATEWAY_UNUSABLE,
  OPENCLAW_UNAUTHORIZED: GATEWAY_UNUSABLE,
  OPENCLAW_UNREACHABLE: GATEWAY_AWAY,
  OPENCLAW_TIMEOUT: GATEWAY_AWAY,
  OPENCLAW_UPSTREAM_ERROR: GATEWAY_AWAY,
  OPENCLAW_NOT_FOUND: msg("This was not found."),
  OPENCLAW_REQUEST_FAILED: msg("The agent could not answer."),
};

/** A server's error in the reader's language. The server itself speaks English. */
export function errorText({ code, message }: { code: Code; message: string }): string {
  return translated(message, BY_CODE[code] ?? FAULT);
}

/** What an operator is told to do about a gateway that cannot be used. */
export const gatewayAdvice = (message: string) => translated(message, BAD_SETTINGS);

function translated(message: string, general: string): string {
  const exact = serverText(message);
  if (exact) return exact;
  if (primaryOf(language.value.tag) === "en" || !wordingOf(general)) return message;
  // Only the server's own words say what to correct.
  return [REFUSED, BAD_SETTINGS].includes(general) ? `${t(general)} (${message})` : t(general);
}
