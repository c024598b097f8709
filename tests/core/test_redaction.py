import json
from itertools import pairwise
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from frontdesk.core.redaction import RedactedStream, Redactor

REDACT = Redactor([r"EMP-\d{4}"], ["the gateway's secret"])
SECRETS = [
    "sk-proj-" + "Ab1" * 10,
    "ghp_" + "x" * 36,
    "AKIA" + "Q" * 16,
    "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl",
    "-----BEGIN RSA PRIVATE KEY-----\nMIIB\n-----END RSA PRIVATE KEY-----",
    "EMP-1234",
    "the gateway's secret",
]
PARTS = st.sampled_from(
    [
        *SECRETS,
        "eyJ-",
        "\\n",
        "%20",
        "x" * 70,
        "sk-",
        "task-",
        "EMP-1",
        "Bearer ",
        " ",
        "钥匙",
        "the gate",
    ]
)


def test_each_kind_of_secret_is_masked_and_prose_is_not():
    for secret in SECRETS:
        assert REDACT(f"钥匙{secret}.") == "钥匙[redacted]."
    prose = "A task-based risk-assessment-of-everything for the Bearer of news, EMP-12."
    assert REDACT(prose) == prose


@given(st.lists(PARTS | st.text(max_size=3), max_size=8), st.lists(st.integers(0, 200)))
def test_a_stream_cut_anywhere_is_masked_like_the_whole(parts, cuts):
    whole = "".join(parts)
    edges = [0, *sorted(cuts), None]
    for redact in REDACT, Redactor(secrets=["the gateway's secret"]):
        stream = RedactedStream(redact)
        pieces = [stream.feed(whole[start:end]) for start, end in pairwise(edges)]
        assert "".join(pieces) + stream.feed("", last=True) == redact(whole)


@pytest.mark.parametrize("before", ["\n", "\t", "é", " ", "_", "token-"])
def test_no_encoding_hides_a_key(before):
    for key in SECRETS[:4]:
        for encoded in json.dumps(before + key), quote(before + key):
            assert key not in REDACT(encoded)
    spelled = '{"a": ["\\u0073' + SECRETS[0][1:] + '", 1]}'
    assert json.loads(REDACT.in_json(spelled)) == {"a": ["[redacted]", 1]}


class Counting(Redactor):
    searched = 0

    def settled(self, text, start, *, last):
        self.searched += len(text) - start
        return super().settled(text, start, last=last)


@pytest.mark.parametrize("start", ["-----BEGIN PRIVATE KEY-----", "Bearer ", "eyJ" * 600 + "."])
def test_a_stream_does_not_search_what_it_holds_for_each_piece(start):
    redact = Counting()
    stream = RedactedStream(redact)
    for piece in [start, *["abcd"] * 1900]:
        assert stream.feed(piece) == ""
    assert redact.searched < 5 * (len(start) + 4 * 1900)


def test_a_token_is_looked_for_only_from_the_last_of_many_starts():
    """Looking from each of them is what would be quadratic."""
    assert REDACT("eyJ-" * 400 + SECRETS[3]) == "eyJ-" * 400 + "[redacted]"
    almost = ("eyJ-" * 499 + "." + "eyJ-" * 1999 + " ") * 20
    assert Redactor()(almost) == almost


def test_a_host_s_pattern_that_cannot_finish_masks_the_word_that_holds_it_up():
    redact = Redactor([r"[\w.]+@[\w.]+"])
    masked = redact("Mail ann@example.com " + "a" * 100_000 + " today")
    assert masked == "Mail [redacted] [redacted] today"
