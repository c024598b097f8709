"""Large tables through the concierge, over several turns."""

import csv
import io
from decimal import Decimal

from frontdesk import Table
from frontdesk.testing import Call, Together
from tests.concierge.host import API, Host, sent


def test_two_large_reads_are_whole_for_the_user_and_cheap_for_the_model(model):
    with Host(model_url=model.url) as host:

        @host.desk.slice(role="finance", href="/orders?year={year}")
        def orders(year: int) -> Table:
            return Table(
                {"number": n, "customer": f"Customer {n % 90}", "price": Decimal("1.10")}
                for n in range(2000)
            )

        ann = host.user("ann", "finance")
        reading = model.script(
            Together(*(Call("read_orders", {"year": year}) for year in (2025, 2026))), "Here."
        )
        first = ann.ask(reading.marker)
        read = next(each for each in first.all("slice") if each["result"] == "r2")
        assert (read["arguments"], read["inWords"]) == ({"year": 2026}, "Year: 2026")
        assert (read["href"], len(read["table"]["rows"])) == ("/orders?year=2026", 2000)
        address = f"{API}/runs/{first.run_id}/tables/{read['readId']}?sort=0&descending=true"
        lines = list(csv.reader(io.StringIO(ann.get(address).text)))
        assert (len(lines), lines[1][0]) == (2001, "1999")

        thanks = model.script("You are welcome.")
        ann.ask(thanks.marker, first.id)
        assert len(sent(thanks.requests[-1])) < 8000

        total = Call("compute", {"from": "r2", "select": ["sum(price) as total"]})
        answer = ann.ask(model.script(total, "It is 2,200.00.").marker, first.id)
        (computed,) = answer.all("slice")
        assert (computed["result"], computed["table"]["rows"]) == ("r3", [[2200]])
        assert answer.end["unchecked"] == []

        demoted = model.script(total, "I cannot.")
        assert not host.user("ann").ask(demoted.marker, first.id).all("slice")
        assert "Customer" not in sent(demoted.requests[-1])
