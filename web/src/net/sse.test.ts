import { expect, test } from "vitest";
import { FrameParser } from "./sse";

const STREAM =
  'id: 1\ndata: {"a":"é"}\n\n: keep-alive\n\nid: 2\r\ndata: x\r\ndata:  y\r\n\r\nid: 3\ndata: cut';
const FRAMES = [
  { id: "1", data: '{"a":"é"}' },
  { id: "2", data: "x\n y" },
];

test("the frames are the same wherever the stream is cut, and an unfinished one is held back", () => {
  for (let first = 0; first <= STREAM.length; first++) {
    for (let second = first; second <= STREAM.length; second++) {
      const parser = new FrameParser();
      const chunks = [STREAM.slice(0, first), STREAM.slice(first, second), STREAM.slice(second)];
      expect(chunks.flatMap((chunk) => parser.feed(chunk))).toEqual(FRAMES);
    }
  }
});
