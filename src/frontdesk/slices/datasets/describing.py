"""A dataset's fields, links and measures, in few tokens."""

from frontdesk.slices.datasets.visible import Visible, Way
from frontdesk.slices.query.parsing import spelled
from frontdesk.slices.query.relations import Column, Measure

_TYPES = {"wall": "timestamp", "datetime": "timestamp", "integer": "int", "boolean": "bool"}
_TYPES |= {"decimal": "numeric", "null": "text"}


def description_of(relation: Visible) -> str:
    ways = relation.ways.items()
    sections = {
        "Fields": [_field(each) for each in relation.columns],
        "Measures": [_measure(each) for each in relation.measures.values()],
        "Links": [_link(name, way) for name, way in ways if not way.many],
        "Many": [_many(name, way, relation.name) for name, way in ways if way.many],
    }
    return "\n".join(f"{title}: {', '.join(items)}" for title, items in sections.items() if items)


def _field(column: Column) -> str:
    type = column.declared or column.type
    kind = "share of 1" if column.format == "percent" else _TYPES.get(type, type)
    if column.stored in ("json", "array") and type == "text":
        kind = column.stored
    return _explained(f"{spelled(column.name)} {kind}", column.description)


def _measure(measure: Measure) -> str:
    return _explained(f"{spelled(measure.name)} = {measure.formula}", measure.description)


def _link(name: str, way: Way) -> str:
    is_evident = [each.casefold() for each in way.near] == [f"{name}_id".casefold()]
    by = "" if is_evident else f", by {' and '.join(way.near)}"
    return f"{spelled(name)} (one of {way.target}{by})"


def _many(name: str, way: Way, own_id: str) -> str:
    """Unexplained, `employees.pay` in employees would be taken for the row's own."""
    which = f"only those whose {' and '.join(way.far)} is this row's {' and '.join(way.near)}"
    return _explained(spelled(name), which if way.target == own_id else None)


def _explained(text: str, description: str | None) -> str:
    return f"{text} ({description})" if description else text
