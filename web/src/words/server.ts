// The server's own texts that are translated whole, because they tell the reader what to do.
// Any other error is said by its code. Nothing imports this: it gives the languages their keys.
import { msg } from "./words";

export const SERVER_TEXTS = [
  msg("The assistant is not available right now. Try again in a moment."),
  msg("The model account is out of credit. Check its billing."),
  msg("The model's answer was cut short by its length limit."),
  msg("The model's content filter blocked this question or its answer. Try other words."),
  msg(
    "This question is too long for the model's context, even without earlier messages. Ask a shorter one, or for less data.",
  ),
];
