"""More sessions than a test could open in the real gateway."""

from frontdesk.gateway.watches import Watches


class Socket:
    """Files each session under another key, as the gateway does with `main`."""

    def __init__(self):
        self.hello, self.listeners, self.subscribed = object(), [], set()

    async def call(self, method, *, key):
        self.subscribed ^= {key}
        return {"key": f"agent:{key}"}

    def emit(self, event, **payload):
        for listener in self.listeners:
            listener(event, payload)


async def test_idle_watches_leave_with_their_aliases():
    watches = Watches(socket := Socket())
    for number in range(1000):
        stamp = await watches.subscribe(str(number))
    assert len(socket.subscribed) == len(watches._aliases) < 150
    assert await watches.subscribe("999") == stamp
    socket.emit("chat", sessionKey="agent:999")
    assert await watches.subscribe("999") != stamp


async def test_a_session_is_known_to_rest_until_another_run_stirs():
    watches = Watches(socket := Socket())
    await watches.subscribe("a")
    for run_id, length in (("ours", 4), ("theirs", None)):
        watches.rest("a", "ours", 4)
        socket.emit("chat", sessionKey="a", runId=run_id)
        assert watches.length_at_rest("a") == length
