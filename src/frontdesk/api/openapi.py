"""What FastAPI cannot work out for `/openapi.json`: the events of a stream, and the sign-in."""

from typing import Annotated, Any

from fastapi import FastAPI
from pydantic import Field, TypeAdapter

from frontdesk.core.events import Event

_SCHEMAS = "#/components/schemas/"
_STREAMS_OF_RUN_EVENTS = (("/api/concierge/chat", "post"), ("/api/runs/{runId}/events", "get"))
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
