// The server's own texts that are translated whole, because they tell the reader what to do.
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
  msg("Frontdesk cannot be reached. Is `frontdesk serve` running?"),
  msg("Frontdesk refused the token. Run `frontdesk plugin install kitchen` again."),
];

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
  const literal = text.replace(/[.?]/g, "\\$&");
  return new RegExp(`^${literal.replace(/\{(\w+)\}/g, "(?<$1>.+)")}$`);
}
