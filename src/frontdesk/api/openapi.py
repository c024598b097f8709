"""What FastAPI cannot work out for `/openapi.json`: errors, a stream's events, the sign-in."""

from typing import Annotated, Any

from fastapi import FastAPI
from pydantic import Field, TypeAdapter

from frontdesk.api.shapes import ErrorReply
from frontdesk.core.events import Event

_SCHEMAS = "#/components/schemas/"
_STREAMS_OF_RUN_EVENTS = (
    ("/api/concierge/chat", "post"),
    ("/api/runs/{runId}/events", "get"),
    ("/api/openclaw/sessions/{id}/live", "get"),
)
_OPEN_TO_ALL = ("/healthz", "/readyz")


class Api(FastAPI):
    _document: dict[str, Any] | None = None

    def openapi(self) -> dict[str, Any]:
        if self._document is None:
            self._document = _completed(super().openapi())
        return self._document


def _completed(document: dict[str, Any]) -> dict[str, Any]:
    components = document["components"]
    events: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="type")])
    schema = events.json_schema(mode="serialization", ref_template=_SCHEMAS + "{model}")
    components["schemas"] = schema.pop("$defs", {}) | components["schemas"] | {"RunEvent": schema}
    _describe_errors(document)
    for path, method in _STREAMS_OF_RUN_EVENTS:
        document["paths"][path][method]["responses"]["200"] = {
            "description": "Server-sent events. The data of each is one RunEvent, as JSON.",
            "content": {"text/event-stream": {"schema": {"$ref": f"{_SCHEMAS}RunEvent"}}},
        }
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    document["security"] = [{"token": []}]
    for path in _OPEN_TO_ALL:
        document["paths"][path]["get"]["security"] = []
    return document


def _describe_errors(document: dict[str, Any]) -> None:
    """Ours, in place of FastAPI's 422, which is never sent."""
    schemas = document["components"]["schemas"]
    schemas["ErrorReply"] = ErrorReply.model_json_schema()
    schemas.pop("HTTPValidationError", None)
    schemas.pop("ValidationError", None)
    content = {"application/json": {"schema": {"$ref": f"{_SCHEMAS}ErrorReply"}}}
    for methods in document["paths"].values():
        for operation in methods.values():
            operation["responses"].pop("422", None)
            operation["responses"]["default"] = {"description": "An error", "content": content}
