"""Write web/src/types.ts from the pydantic models, so that page and server cannot drift apart."""

import json
from pathlib import Path
from typing import Any

from pydantic.json_schema import JsonSchemaMode, models_json_schema

from frontdesk.agents import app_shapes as app
from frontdesk.agents import shapes as operator
from frontdesk.api import shapes as api
from frontdesk.concierge import shapes as concierge
from frontdesk.core import admin, events, messages
from frontdesk.core.wire import Wire

TARGET = Path(__file__).parent.parent / "web" / "src" / "types.ts"
HEADER = "// Generated from the Python models by scripts/web_types.py. Do not edit."


class ConciergeQuestion(concierge.Question):
    """An agent's questions have the plain name."""


EVENTS: list[type[Wire]] = list(events.Event.__args__)
REPLIES: list[type[Wire]] = [
    *EVENTS,
    api.ErrorReply,
    api.Me,
    admin.AuditPage,
    admin.Erased,
    admin.ReviewPage,
    admin.UserList,
    admin.UsageReport,
    app.Bootstrap,
    app.History,
    app.SessionPage,
    app.SessionPayload,
    concierge.ConfigReply,
    concierge.ConversationDetail,
    concierge.ConversationList,
    concierge.SliceList,
    operator.ApprovalList,
    operator.AskingList,
    operator.Catalog,
    operator.CommandList,
    operator.Composed,
    operator.GatewayStatus,
    operator.JobList,
    operator.MessagePage,
    operator.SessionList,
    operator.SessionReply,
    operator.SubagentList,
    messages.Accepted,
]
REQUESTS: list[type[Wire]] = [
    app.CreateParams,
    app.SendParams,
    concierge.ConciergeConfig,
    ConciergeQuestion,
    operator.NewSession,
    operator.OperatorSend,
]

Schema = dict[str, Any]


def typescript(schema: Schema) -> str:
    if "$ref" in schema:
        return str(schema["$ref"]).rpartition("/")[2]
    if "const" in schema:
        return json.dumps(schema["const"])
    if "enum" in schema:
        return " | ".join(map(json.dumps, schema["enum"]))
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return " | ".join(dict.fromkeys(map(typescript, choices)))
    match schema.get("type"):
        case "array":
            item = typescript(schema["items"])
            return f"({item})[]" if " | " in item else f"{item}[]"
        case "object":
            return "Record<string, unknown>"
        case "integer":
            return "number"
        case None:
            return "unknown"
        case primitive:
            return str(primitive)


def interface(name: str, schema: Schema) -> str:
    required = schema.get("required", [])
    fields = [
        f"  {field}{'' if field in required else '?'}: {typescript(kind)};"
        for field, kind in schema["properties"].items()
    ]
    return "\n".join([f"export interface {name} {{", *fields, "}"])


def definitions(models: list[type[Wire]], mode: JsonSchemaMode) -> dict[str, Schema]:
    return dict(models_json_schema([(model, mode) for model in models])[1]["$defs"])


def main() -> None:
    requests = definitions(REQUESTS, "validation")
    replies = definitions(REPLIES, "serialization")
    for name in requests.keys() & replies.keys():
        if requests[name]["properties"].keys() != replies[name]["properties"].keys():
            raise SystemExit(f"Two models are called {name}.")
    # A model that goes both ways gets its reply's shape, in which every field is present.
    shapes = requests | replies
    union = f"export type RunEvent = {' | '.join(event.__name__ for event in EVENTS)};"
    parts = [HEADER, *(interface(name, shapes[name]) for name in sorted(shapes)), union]
    TARGET.write_text("\n\n".join(parts) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
