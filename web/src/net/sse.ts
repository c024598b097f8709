export interface Frame {
  id?: string;
  data: string;
}

/** Splits server-sent events. A frame that is cut off is never returned. */
export class FrameParser {
  private rest = "";
  private id?: string;
  private data: string[] = [];

  feed(chunk: string): Frame[] {
    const lines = chunk.split("\n");
    lines[0] = this.rest + lines[0];
    this.rest = lines.pop() ?? "";
    const frames: Frame[] = [];
    for (const raw of lines) {
      const line = raw.endsWith("\r") ? raw.slice(0, -1) : raw;
      if (line.startsWith("id:")) this.id = line.slice(3).trim();
      else if (line.startsWith("data:")) this.data.push(line.slice(5).replace(/^ /, ""));
      else if (line === "" && this.data.length) {
        frames.push({ id: this.id, data: this.data.join("\n") });
        this.data = [];
      }
    }
    return frames;
  }
}
