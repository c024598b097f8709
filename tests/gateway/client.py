"""Another client of the gateway, much quicker than OpenClaw's own command."""

import json
from contextlib import contextmanager

from websockets.sync.client import connect

from frontdesk.gateway import handshake
from frontdesk.gateway.device import Device, new_seed
from tests.site import Socket


@contextmanager
def another_client(gateway):
    """Gives a function that calls a method, as an admin on a device of its own."""
    with connect(f"ws{gateway.url[4:]}/", max_size=None, max_queue=None, proxy=None) as connection:
        challenge = json.loads(connection.recv(60))["payload"]
        socket = Socket(connection)
        scopes = ["operator.admin"]
        params = handshake.connect_params(Device(new_seed()), gateway.token, challenge, scopes)
        socket.call("connect", **params)
        yield socket.call
