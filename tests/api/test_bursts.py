import asyncio
from collections import Counter

import httpx

from frontdesk import Actor, Desk


async def test_a_burst_of_requests_leaves_turns_for_other_work():
    turn = 0
    begun = Counter()

    async def authenticate(request):
        begun[turn] += 1
        return Actor("ann")

    desk = Desk(authenticate)
    transport = httpx.ASGITransport(desk)
    async with desk.lifespan(), httpx.AsyncClient(transport=transport) as client:
        burst = asyncio.gather(*(client.get("http://localhost/api/me") for _ in range(100)))
        while not burst.done():
            turn += 1
            await asyncio.sleep(0)

    assert [response.status_code for response in burst.result()] == [200] * 100
    assert max(begun.values()) <= 8
