"""Server-sent events, parsed without I/O."""

from codecs import BOM_UTF8


class EventTooLarge(ValueError):
    pass


class EventParser:
    """Turns bytes, cut anywhere, into each event's `data`, as the HTML standard defines it.

    Names and ids are dropped: every format has an event's kind in its data.
    """

    __slots__ = ("_after_cr", "_data", "_limit", "_line", "_size", "_started")

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._line = bytearray()
        self._data: list[bytes] = []
        self._size = 0
        self._after_cr = False
        self._started = False

    def feed(self, chunk: bytes) -> list[bytes]:
        events = []
        data = self._data
        for line in self._whole_lines(chunk):
            if not line:
                if data:
                    events.append(b"\n".join(data))
                    data.clear()
                    self._size = 0
            elif line.startswith(b"data:") or line == b"data":
                data.append(line[5:].removeprefix(b" "))
                self._size += len(line)
                if self._size > self._limit:
                    raise EventTooLarge
        if self._size + len(self._line) > self._limit:
            raise EventTooLarge
        return events

    def _whole_lines(self, chunk: bytes) -> list[bytes]:
        if not chunk:
            return []
        after_cr = self._after_cr
        self._after_cr = chunk.endswith(b"\r")
        if after_cr:
            chunk = chunk.removeprefix(b"\n")
        lines = chunk.splitlines()
        unfinished = lines.pop() if lines and chunk[-1] not in b"\r\n" else b""
        if lines:
            if self._line:
                lines[0] = bytes(self._line) + lines[0]
                self._line.clear()
            if not self._started:
                lines[0] = lines[0].removeprefix(BOM_UTF8)
                self._started = True
        self._line += unfinished
        return lines
