"""The gateway protocol's published schema."""

import json
from functools import cache

from jsonschema import Draft7Validator

from frontdesk.testing import programs


@cache
def _definitions():
    file = programs.openclaw_modules() / "@openclaw/gateway-protocol/protocol.schema.json"
    return json.loads(file.read_text())["definitions"]


def check(name, value):
    definitions = _definitions()
    errors = Draft7Validator(definitions[name] | {"definitions": definitions}).iter_errors(value)
    assert [error.message for error in errors] == []


def check_chat_event(payload):
    check("ChatEvent", {name: payload[name] for name in payload.keys() - {"cursor", "detail"}})


def check_request(frame):
    check("RequestFrame", frame)
    name = "".join(part.title() for part in frame["method"].split(".")) + "Params"
    if name in _definitions():
        check(name, frame["params"])
    else:
        assert frame["params"] == {}, f"{frame['method']} has params, and no schema for them"
