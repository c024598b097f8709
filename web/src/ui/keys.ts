/** An Enter that sends: not one that breaks the line, or accepts an input method's candidate. */
export function isEnter(event: KeyboardEvent): boolean {
  // Safari marks an input method's Enter only with code 229.
  const composing = event.isComposing || event.keyCode === 229;
  return event.key === "Enter" && !event.shiftKey && !composing;
}
