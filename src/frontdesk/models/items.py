"""Items of a Responses conversation, and what of a reply can be sent back."""

from collections.abc import Iterable

from frontdesk.models.reply import Item, text_of


def user(text: str) -> Item:
    return {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}


def assistant(text: str) -> Item:
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "content": content}


def result(call: Item, output: str) -> Item:
    return {"type": "function_call_output", "call_id": call["call_id"], "output": output}


def replayable(output: Iterable[Item]) -> list[Item]:
    """A reply's items for a server that stores nothing, and so can resolve no id."""
    items: list[Item] = []
    for item in output:
        if item["type"] == "reasoning" and item.get("encrypted_content"):
            kept = {
                "summary": item.get("summary") or [],
                "encrypted_content": item["encrypted_content"],
            }
            items.append({"type": "reasoning", **kept})
        elif item["type"] == "message" and (text := text_of(item)):
            items.append(assistant(text) | ({"phase": item["phase"]} if item.get("phase") else {}))
        elif item["type"] == "function_call":
            fields = {name: str(item.get(name) or "") for name in ("call_id", "name", "arguments")}
            items.append({"type": "function_call", **fields})
    return items


def without_reasoning(items: Iterable[Item]) -> list[Item]:
    return [item for item in items if item["type"] != "reasoning"]
