import dataclasses
import subprocess
import sys
import threading
from datetime import date
from enum import Enum
from typing import Annotated, Literal

import jsonschema
import pytest
from pydantic import Field

from frontdesk.core.actor import ADMIN, OPERATOR, SERVICE, Actor
from frontdesk.core.errors import NotFound
from frontdesk.slices.catalog import Catalog
from frontdesk.slices.contract import BadArguments, Slice, SliceContext, define_slice
from frontdesk.testing.slices import SliceTester

CLERK = Actor("clerk", scope=["north"])


class Store(Enum):
    NORTH = "north"
    SOUTH = "south"


def daily_sales(
    ctx: SliceContext,
    day: date,
    store: Store | None = None,
    top: Annotated[int, Field(ge=1, le=50, description="How many rows")] = 10,
    schema: Literal["net", "gross"] = "net",
    above: float = 0,
) -> str:
    """Revenue for one day."""
    return repr((ctx.actor.scope, day, store, top, schema))


def as_clerk(*functions, **options):
    return SliceTester([define_slice(each, **options) for each in functions], CLERK)


@pytest.mark.parametrize(
    ("record", "verbs"), [(define_slice(daily_sales), ["read"]), (SliceContext(CLERK), [])]
)
def test_read_is_the_only_verb(record, verbs):
    names = [name for name in dir(record) if not name.startswith("__")]
    assert [name for name in names if callable(getattr(record, name))] == verbs
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(record, names[0], print)


def test_a_function_gives_the_id_label_description_and_schema():
    built = define_slice(daily_sales, href="/sales")
    assert (built.id, built.label) == ("daily_sales", "Daily sales")
    assert built.description == "Revenue for one day."
    schema = built.parameters
    jsonschema.Draft202012Validator.check_schema(schema)
    assert schema["required"] == ["day"]
    assert schema["properties"]["day"] == {"type": "string", "format": "date"}
    assert schema["properties"]["store"]["anyOf"][0]["enum"] == ["north", "south"]
    assert schema["properties"]["top"]["description"] == "How many rows"
    assert "$ref" not in str(schema)


def test_arguments_arrive_as_their_types():
    read = as_clerk(daily_sales).read("daily_sales", day="2026-05-04", store="south", top="3")
    assert read == repr((["north"], date(2026, 5, 4), Store.SOUTH, 3, "net"))


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("", "day: Field required"),
        ('{"day": "yesterday"}', "day: Input should be a valid date"),
        ('{"day": "2026-05-04", "store": "east"}', "'north' or 'south'"),
        ('{"day": "2026-05-04", "top": 51}', "less than or equal to 50"),
        ('{"day": "2026-05-04", "above": NaN}', "above: Input should be a finite number"),
        ('{"day": "2026-05-04", "ctx": {"actor": "boss"}}', "ctx: Extra inputs"),
        ('{"day": ', "Invalid JSON"),
        ("[" * 100_000, "Invalid JSON"),
        ("[]", "should be an object"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_call_says_how_to_correct_it(arguments, says):
    entry = Catalog([define_slice(daily_sales)]).allowed(CLERK)["daily_sales"]
    with pytest.raises(BadArguments, match="The parameters are: day, store") as caught:
        entry.signature.parse(arguments)
    assert says in str(caught.value)


def untyped(ctx, day): ...
def loose(ctx, **anything: int): ...
def odd(ctx, lock: threading.Thread): ...
def unresolved(ctx, day: Missing): ...  # noqa: F821


@pytest.mark.parametrize("function", [untyped, loose, odd, unresolved])
def test_a_function_whose_arguments_cannot_be_checked_is_refused(function):
    with pytest.raises(TypeError, match=function.__name__):
        define_slice(function)


@pytest.mark.parametrize(
    "options",
    [{"id": "a b"}, {"id": "x" * 60}, {"role": ""}, {"role": []}, {"href": " java\tscript:x"}],
)
def test_a_bad_definition_is_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        define_slice(daily_sales, **options)


@pytest.mark.parametrize("href", ["/sales?day={dya}", "https://{store}.example", "{store}/x"])
def test_a_link_s_placeholder_is_an_argument_and_never_the_site(href):
    with pytest.raises(ValueError, match="href"):
        as_clerk(daily_sales, href=href)


def test_an_id_is_used_once():
    with pytest.raises(ValueError, match="already"):
        as_clerk(daily_sales, daily_sales)


def test_only_its_own_role_opens_a_slice():
    payroll = [Slice("payroll", "Payroll", None, "Pay.", "hr", {}, lambda ctx: "pay")]
    assert SliceTester(payroll, Actor("a", roles={"hr"})).read("payroll") == "pay"
    owner = SliceTester(payroll, Actor("b", roles={ADMIN, OPERATOR, SERVICE, "HR"}))
    assert not owner.slices
    with pytest.raises(NotFound):
        owner.read("payroll")
    assert not Catalog(payroll).allowed(CLERK, ["payroll"])


def test_a_slice_may_be_async_and_need_no_context():
    async def hours(store: str) -> str:
        return f"{store}: 9 to 5"

    assert as_clerk(hours).read("hours", store="North") == "North: 9 to 5"


def test_another_kind_of_result_is_an_error():
    with pytest.raises(TypeError, match="not list"):
        as_clerk(lambda: [1], id="rows").read("rows")


def test_defining_slices_loads_no_server_or_database_library():
    code = (
        "import sys, frontdesk.slices.sql, frontdesk.slices.catalog\n"
        "print({'fastapi', 'sqlalchemy', 'aiohttp', 'psycopg'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
