"""JSON that is parsed in pieces gives what one call would."""

import json
from base64 import b64encode
from random import Random
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from frontdesk.api import large_json

BITS = [
    "abcdefgh",
    "QUJDQUJDQUJD",
    '"',
    "\\",
    "/",
    "\n",
    "\u00e9",
    "\U0001f600",
    "\uabcd",
    "7",
    ",",
]
texts = st.lists(st.sampled_from(BITS), max_size=30).map("".join)
values = st.recursive(
    texts | st.integers() | st.booleans() | st.none(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(texts, inner, max_size=4),
    max_leaves=8,
)


def outcome(data, stretch_bytes):
    with patch.multiple(large_json, _STRETCH_BYTES=stretch_bytes, _SEARCHED_BYTES=stretch_bytes):
        try:
            return large_json.parse(data)
        except ValueError:
            return ValueError


@given(values, st.booleans(), st.integers(8, 40))
def test_the_cuts_never_change_a_value(value, escaped, stretch_bytes):
    data = json.dumps(value, ensure_ascii=escaped).encode()
    assert outcome(data, stretch_bytes) == value


@given(values, st.integers(0, 200), st.sampled_from([b"", b'"', b"\\", b"\n", b"\xff", b"x" * 40]))
def test_damaged_json_is_judged_as_it_would_be_whole(value, at, damage):
    data = json.dumps([value, "abcdefgh" * 20]).encode()
    data = data[:at] + damage + data[at + 1 :]
    assert outcome(data, 12) == outcome(data, 10_000)


@pytest.mark.parametrize("slash", ["/", "\\/"])
def test_no_call_parses_much_of_a_file(slash):
    content = b64encode(Random(1).randbytes(4_000_000)).decode()
    data = json.dumps({"data": content}).replace("/", slash).encode()
    with patch.object(large_json, "from_json", wraps=large_json.from_json) as parser:
        assert large_json.parse(data) == {"data": content}
    assert max(len(call.args[0]) for call in parser.call_args_list) < 1_100_000
