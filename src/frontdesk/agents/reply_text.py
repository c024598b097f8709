"""Puts a reply's text together from the gateway's events. No I/O."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class ReplyText:
    earlier: str = ""
    """What the gateway runs before the present one wrote."""
    live: str = ""
    """What the present one has written."""
    at_tool: int = 0
    """The length of `live` at the last tool call."""
    asides: list[tuple[int, str]] = field(default_factory=list)
    """What belongs between the parts of `live`, by position."""

    def add_aside(self, text: str) -> None:
        """What was said before a tool call, unless it came slowly enough to be in `live`."""
        if len(self.live) == self.at_tool:
            self.asides.append((len(self.live), text))

    def whole(self) -> str:
        parts = [self.earlier.rstrip()]
        start = 0
        for end, aside in self.asides:
            parts += [self.live[start:end].strip(), aside]
            start = end
        parts.append(self.live[start:].lstrip("\n") if start else self.live)
        return "\n\n".join(filter(None, parts))
