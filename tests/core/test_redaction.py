from itertools import pairwise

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
PARTS = st.sampled_from([*SECRETS, "sk-", "task-", "EMP-1", "Bearer ", " ", "钥匙", "the gate"])


def test_each_kind_of_secret_is_masked_and_prose_is_not():
    for secret in SECRETS:
        assert REDACT(f"钥匙{secret}.") == "钥匙[redacted]."
    prose = "A task-based risk-assessment-of-everything for the Bearer of news, EMP-12."
    assert REDACT(prose) == prose


@given(st.lists(PARTS | st.text(max_size=3), max_size=8), st.lists(st.integers(0, 200)))
def test_a_stream_cut_anywhere_is_masked_like_the_whole(parts, cuts):
    whole, stream = "".join(parts), RedactedStream(REDACT)
    edges = [0, *sorted(cuts), None]
    pieces = [stream.feed(whole[start:end]) for start, end in pairwise(edges)]
    assert "".join(pieces) + stream.feed("", last=True) == REDACT(whole)
