import { signal } from "@preact/signals";
import type { Choice } from "../surfaces/surface";
import type { Context, FileLimits } from "../types";
import { refusal } from "./files";
import type { Written } from "./outbox";

/** What is in one conversation's composer. */
export class Draft {
  readonly text = signal("");
  readonly files = signal<File[]>([]);
  readonly context = signal<Context | null>(null);
  readonly choice = signal<Choice>({});
  /** Why files were turned away. */
  readonly refusals = signal<string[]>([]);

  attach(offered: File[], limits: FileLimits): void {
    const files = [...this.files.value];
    const refusals: string[] = [];
    for (const file of offered) {
      const reason = refusal(file, files, limits);
      if (reason) refusals.push(reason);
      else files.push(file);
    }
    this.files.value = files;
    this.refusals.value = refusals;
  }

  detach(file: File): void {
    this.files.value = this.files.value.filter((other) => other !== file);
  }

  /** Empties the composer. The context stays for the next message. */
  take(): Written {
    const written = {
      text: this.text.value,
      files: this.files.value,
      context: this.context.value,
      choice: this.choice.value,
    };
    this.text.value = "";
    this.files.value = [];
    this.refusals.value = [];
    return written;
  }

  putBack(text: string, files: File[]): void {
    this.text.value = [text, this.text.value].filter(Boolean).join("\n\n");
    this.files.value = [...files, ...this.files.value];
  }
}
