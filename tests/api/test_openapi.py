"""Schemathesis, on our own OpenAPI document and server."""

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, settings
from jsonschema import Draft202012Validator

from frontdesk import Table
from frontdesk.api.app import routes
from frontdesk.core.actor import ADMIN, OPERATOR, SERVICE
from frontdesk.core.wire import new_id
from frontdesk.testing import Call
from tests.site import Site, frames, signed

schema = schemathesis.openapi.from_dict(routes().openapi())


@pytest.fixture(scope="module")
def site(model, gateway, postgres, tmp_path_factory):
    """On PostgreSQL, which is stricter about text and numbers than SQLite."""
    places = {
        "data_dir": tmp_path_factory.mktemp("data"),
        "database_url": postgres.create_database(),
    }
    with Site(model_url=model.url, openclaw=gateway.settings, **places) as site:
        yield site


@schema.parametrize()
@settings(
    max_examples=12, phases=[Phase.explicit, Phase.generate], suppress_health_check=HealthCheck
)
def test_no_input_causes_a_500(site, case):
    response = case.call(
        base_url=site.url,
        headers={
            "Authorization": f"Bearer {signed('ann', OPERATOR, ADMIN, SERVICE, team=new_id())}"
        },
        timeout=60,
    )
    assert response.status_code != 500, response.text


def test_a_runs_events_fit_their_schema(site, model):
    document = site.owner.ok("GET", "/openapi.json")
    reply = document["paths"]["/api/runs/{runId}/events"]["get"]["responses"]["200"]
    validator = Draft202012Validator(document | reply["content"]["text/event-stream"]["schema"])
    site.desk.slice(id="sales")(lambda: Table([{"store": "North", "revenue": 4217}]))
    body = {"message": model.script(Call("read_sales"), "It was 4,217.").marker}
    events = [event for _, event in frames(site.owner.post("/api/concierge/chat", json=body))]
    assert {"start", "tool", "slice", "delta", "done"} <= {event["type"] for event in events}
    for event in events:
        validator.validate(event)
    assert not validator.is_valid({"type": "delta"})
