"""Tokens in the shapes that identity providers send, and a provider that is slow or away."""

import asyncio
import threading
import time
from types import SimpleNamespace

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from starlette.responses import JSONResponse

from frontdesk import Actor, SliceContext, testing
from frontdesk.api import issuer_keys
from frontdesk.api.claims import BadClaim, actor_of
from frontdesk.api.oauth import WELL_KNOWN
from frontdesk.core.settings import Settings
from frontdesk.testing import Call, wait_until
from tests.site import Site, with_claims

ISSUER = "https://login.example.com"
AUTH0_ROLES = "https://example.com/roles"
PROVIDERS = {
    "keycloak": (
        "realm_access.roles, resource_access.shop.web.roles",
        "organization",
        {
            "realm_access": {"roles": ["finance"]},
            "resource_access": {"shop.web": {"roles": ["hr"]}, "mail": {"roles": ["desk:admin"]}},
            "organization": ["7"],
        },
    ),
    "cognito": (
        "cognito:groups",
        "custom:tenant",
        {"cognito:groups": ["finance", "hr"], "custom:tenant": "7"},
    ),
    "auth0": (
        f"{AUTH0_ROLES},scope",
        "org_id",
        {AUTH0_ROLES: ["finance"], "scope": "hr finance", "org_id": "7"},
    ),
    "entra": ("roles,groups", "tid", {"roles": ["finance"], "groups": ["hr"], "tid": "7"}),
    "supabase": (
        "app_metadata.roles",
        "app_metadata.team",
        {"app_metadata": {"roles": ["finance", "hr"], "team": 7}, "roles": ["desk:admin"]},
    ),
    "clerk": (
        "o.rol,meta.role",
        "o.id",
        {"o": {"rol": "hr", "id": "7"}, "meta": {"role": "finance"}},
    ),
}


@pytest.mark.parametrize("provider", PROVIDERS)
def test_roles_and_team_come_from_the_claims_that_are_named(provider):
    roles, team, claims = PROVIDERS[provider]
    settings = Settings(jwt_roles_claim=roles, jwt_team_claim=team)
    assert actor_of({"sub": "ann"} | claims, settings) == Actor(
        "ann", None, None, {"finance", "hr"}, "7"
    )
    with pytest.raises(BadClaim, match="for the team"):
        actor_of({"sub": "ann"}, settings)


def test_only_a_role_that_is_set_to_true_is_held():
    roles = {"desk:operator": False, "a": None, "b": "false", "c": 1, "d": {}, "finance": True}
    assert actor_of({"sub": "ann", "roles": roles}, Settings()).roles == {"finance"}


@pytest.mark.parametrize("team", ["", ["a", "b"], [], {"id": "a"}, True, 1.5])
def test_a_team_that_is_not_one_id_never_becomes_the_default(team):
    with pytest.raises(BadClaim):
        actor_of({"sub": "ann", "team": team}, Settings())


def test_a_tokens_scope_reaches_slices(model):
    scopes = []
    with Site(model_url=model.url, jwt_scope_claim="app.stores") as site:

        @site.desk.slice()
        async def stores(ctx: SliceContext) -> None:
            scopes.append(ctx.actor.scope)

        body = {"message": model.script(Call("read_stores"), "Done.").marker}
        site.user(app={"stores": ["North"]}).post("/api/concierge/chat", json=body)
    assert scopes == [["North"]]


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    key = ec.generate_private_key(ec.SECP256R1())
    as_jwk = jwt.get_algorithm_by_name("ES256").to_jwk
    provider = SimpleNamespace(queries=[], answering=threading.Event())
    provider.answering.set()

    async def keys(scope, receive, send):
        provider.queries.append((scope["path"], scope["query_string"]))
        await asyncio.to_thread(provider.answering.wait)
        listed = [as_jwk(key.public_key(), True) | {"kid": "a"}]
        await JSONResponse({"keys": listed})(scope, receive, send)

    def token(**changes):
        claims = {"sub": "ann", "exp": time.time() + 600, "iss": ISSUER, "aud": "desk"} | changes
        given = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode(given, jwt.PyJWK(as_jwk(key, True)), "ES256", {"kid": "a"})

    def me(**changes):
        bearer = {"Authorization": f"Bearer {token(**changes)}"}
        return provider.anyone.get("/api/me", headers=bearer)

    settings = {
        "jwt_issuer": ISSUER,
        "jwt_audience": "desk",
        "data_dir": tmp_path_factory.mktemp("d"),
    }
    with (
        testing.serve(keys, lifespan="off") as url,
        Site(jwks_url=f"{url}/keys/?appid=7", **settings) as site,
    ):
        provider.anyone = site.caller()
        provider.me = me
        provider.token = token
        provider.url = url
        yield provider


def test_the_audience_is_aud_or_else_the_client(provider):
    for claims in (
        {"aud": ["a", "desk"]},
        {"aud": None, "azp": "desk"},
        {"aud": None, "client_id": "desk"},
    ):
        assert provider.me(**claims).is_success
    for claims in ({"aud": None}, {"aud": None, "azp": "mail"}, {"aud": "mail", "azp": "desk"}):
        assert "jwt_audience" in provider.me(**claims).json()["error"]
    assert set(provider.queries) == {("/keys/", b"appid=7")}


def test_the_providers_clock_may_be_a_little_off(provider):
    now = time.time()
    assert provider.me(nbf=now + 30, iat=now + 30).is_success
    assert provider.me(exp=now - 1).is_success
    assert provider.me(nbf=now + 600).status_code == provider.me(exp=now - 61).status_code == 401


def test_a_known_key_does_not_wait_for_a_slow_provider(provider, monkeypatch):
    assert provider.me().is_success
    monkeypatch.setattr(issuer_keys, "_KEYS_SECONDS", 0)
    monkeypatch.setattr(issuer_keys, "_FETCH_SECONDS", 600)
    asked = len(provider.queries)
    provider.answering.clear()
    try:
        assert provider.me().is_success
        wait_until(lambda: len(provider.queries) > asked)
        assert provider.me().is_success
    finally:
        provider.answering.set()


def test_the_keys_are_fetched_through_the_companys_proxy(provider, monkeypatch):
    for name in ("http_proxy", "no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HTTP_PROXY", provider.url)  # It gives its keys for any address.
    url = "http://login.invalid/keys/?appid=7"
    with Site(jwks_url=url, jwt_issuer=ISSUER, jwt_audience="desk") as site:
        assert site.caller(provider.token()).ok("GET", "/api/me")["id"] == "ann"


def test_a_forged_token_learns_nothing_of_the_settings(provider):
    forged = with_claims(
        {"sub": "ann", "exp": 1, "aud": "mail"}, "another secret, and just as long"
    )
    refusal = provider.anyone.get("/api/me", headers={"Authorization": f"Bearer {forged}"})
    assert refusal.json()["error"] == "The token is not valid."


def test_tailscales_encoded_name_is_decoded():
    proxy = {"addresses": ["127.0.0.1"], "user_header": "X-Login", "name_header": "X-Name"}
    with Site(proxy=proxy) as site:
        for sent, shown in (("=?utf-8?q?Zo=C3=AB_M=C3=BCller?=", "Zoë Müller"), ("=?x?q?a?=",) * 2):
            headers = {"X-Login": "zoe@example.com", "X-Name": sent}
            assert site.caller().get("/api/me", headers=headers).json()["name"] == shown


def test_an_oauth_client_is_led_from_mcp_to_the_issuer(provider):
    anyone = provider.anyone
    pointer = anyone.post("/mcp", json={}).headers["www-authenticate"].split('"')[1]
    about = anyone.get(pointer).json()
    assert (about["resource"], about["authorization_servers"]) == (f"{anyone.url}/mcp", [ISSUER])

    proxied = {"X-Forwarded-Proto": "https", "X-Forwarded-Prefix": "/desk", "Host": "shop"}
    challenge = anyone.post("/mcp", headers=proxied).headers["www-authenticate"]
    assert f'"https://shop/desk{WELL_KNOWN}/mcp"' in challenge
    under_prefix = anyone.get(f"{WELL_KNOWN}/mcp", headers=proxied)
    del proxied["X-Forwarded-Prefix"]
    at_the_root = anyone.get(f"{WELL_KNOWN}/desk/mcp", headers=proxied)
    assert under_prefix.json() == at_the_root.json()
    assert at_the_root.json()["resource"] == "https://shop/desk/mcp"
