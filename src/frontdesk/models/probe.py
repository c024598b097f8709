"""The tool with which `frontdesk doctor` proves that a model can make a call."""

from frontdesk.core.items import ToolSpec

PROBE = ToolSpec(
    "read_doctor_code",
    "Gives today's check code.",
    {"type": "object", "properties": {}},
)
