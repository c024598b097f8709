"""Whatever a client sends on the socket, it gets an answer or a reasoned close."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from frontdesk.agents.app_chat import METHODS
from frontdesk.api.socket_wire import BAD_FRAME, Closed, SocketWire, decode
from tests.site import Site

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=5,
)
NAMES = sorted(
    {f.alias for method in METHODS.values() for f in method.params.model_fields.values()}
)
FRAMES = st.fixed_dictionaries(
    {}, optional={"type": st.just("req") | VALUES, "id": st.text() | VALUES, "method": st.text()}
)


@given(st.binary(min_size=1) | (FRAMES | VALUES).map(lambda frame: json.dumps(frame).encode()))
async def test_a_frame_is_a_request_or_a_bad_frame(data):
    async def receive():
        return {"type": "websocket.receive", "bytes": data}

    try:
        request = decode(await SocketWire(receive, None).read(10**6))
    except Closed as closed:
        assert closed.code == BAD_FRAME
    else:
        assert request.model_dump(exclude={"params"}) == json.loads(data)


@pytest.fixture(scope="module")
def socket(postgres, tmp_path_factory):
    places = {
        "data_dir": tmp_path_factory.mktemp("data"),
        "database_url": postgres.create_database(),
    }
    with Site(**places) as site, site.owner.socket() as socket:
        yield socket


@settings(max_examples=300)
@given(
    method=st.sampled_from(list(METHODS)),
    params=st.dictionaries(st.sampled_from(NAMES), st.text() | st.integers(), max_size=4),
)
def test_no_params_cause_an_internal_error(socket, method, params):
    answer = socket.request(method, **params)
    assert answer["ok"] or answer["error"]["code"] not in ("INTERNAL_ERROR", "STORE_UNAVAILABLE")
