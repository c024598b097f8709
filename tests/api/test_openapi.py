"""Schemathesis, on our own OpenAPI document and server."""

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, settings

from frontdesk.api.app import routes
from frontdesk.core.actor import ADMIN, OPERATOR, SERVICE
from frontdesk.core.wire import new_id
from tests.site import Site, signed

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
