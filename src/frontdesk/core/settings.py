"""Every setting, with its default. `frontdesk.config` fills them from files and variables."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import parse_qsl, urlsplit

import regex
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    IPvAnyNetwork,
    JsonValue,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    StringConstraints,
    model_validator,
)
from pydantic.alias_generators import to_camel

from frontdesk.core.items import Api
from frontdesk.core.limits import MIB
from frontdesk.core.messages import Context

_NAME_OF_A_SECRET = regex.compile(r"(?i)key|token|secret|auth|sig|code|pass|cookie")


def _whole_url(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise ValueError("must be an http: or https: URL")
    if parts.username or parts.fragment:
        raise ValueError("must not hold a user name or a fragment")
    return parts.geturl()


def _base_url(url: str) -> str:
    parts = urlsplit(_whole_url(url))
    return parts._replace(path=parts.path.rstrip("/")).geturl()


def _http_url(url: str) -> str:
    url = _base_url(url)
    if urlsplit(url).query:
        raise ValueError("must not hold a query")
    return url


def _origin(origin: str) -> str:
    if "*" in origin or urlsplit(_http_url(origin)).path:
        raise ValueError("must be one origin, such as https://app.example.com")
    return _http_url(origin).lower()


def _pattern(pattern: str) -> str:
    try:
        if regex.compile(pattern).match(""):
            raise ValueError("must not match the empty string")
    except regex.error as error:
        raise ValueError(f"is not a regular expression ({error})") from None
    return pattern


def _database_url(url: str) -> str:
    if not url.startswith(("postgresql://", "postgres://")):
        raise ValueError("must start with postgresql:// (leave it unset for SQLite)")
    return url


HttpUrl = Annotated[str, AfterValidator(_http_url)]
WholeUrl = Annotated[str, AfterValidator(_whole_url)]
UrlWithQuery = Annotated[str, AfterValidator(_base_url)]
HeaderName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")]
HeaderValue = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[^\x00-\x1f]*$")]
UrlPath = Annotated[str, StringConstraints(pattern=r"^/")]
Claim = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
KeySource = Callable[[], str | Awaitable[str]]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, validate_by_name=True, protected_namespaces=()
    )


class GatewayPaths(Section):
    model_config = ConfigDict(alias_generator=to_camel)

    tools_invoke: UrlPath = "/tools/invoke"
    responses: UrlPath = "/v1/responses"


class GatewaySettings(Section):
    """How to reach one OpenClaw gateway."""

    model_config = ConfigDict(alias_generator=to_camel)

    enabled: bool = True
    base_url: HttpUrl | None = Field(None, repr=False)
    auth_token: HeaderValue | None = Field(None, repr=False)
    auth_header: HeaderName = "Authorization"
    auth_scheme: HeaderValue = "Bearer"
    label: str = "OpenClaw Runtime"
    default_session: str | None = None
    default_agent_id: str = "main"
    timeout_ms: PositiveInt = 15_000
    paths: GatewayPaths = GatewayPaths()
    transport: Literal["auto", "socket", "http"] = "auto"
    ca_file: Path | None = None

    @property
    def configured(self) -> bool:
        return self.enabled and self.base_url is not None


class Limits(Section):
    concurrent_runs: PositiveInt = 100
    sends_per_minute: PositiveInt = 600
    daily_tokens: PositiveInt | None = None
    queue_length: PositiveInt = 50
    sockets_per_user: PositiveInt = 256
    reply_chars: PositiveInt = 2_000_000
    rounds: PositiveInt = 6
    slice_seconds: PositiveFloat = 20
    slice_chars: PositiveInt = 60_000
    context_chars: PositiveInt = 300_000
    model_silence_seconds: PositiveFloat = 120
    model_round_seconds: PositiveFloat = 600
    lease_seconds: PositiveFloat = 10
    database_seconds: PositiveFloat = 10
    authenticate_seconds: PositiveFloat = 10
    upload_bytes: PositiveInt = 256 * MIB
    stored_file_bytes: PositiveInt = 1024 * MIB


class ProxySettings(Section):
    """A reverse proxy that signs users in and names them in headers."""

    addresses: list[IPvAnyNetwork] = Field(min_length=1)
    user_header: HeaderName
    name_header: HeaderName | None = None
    email_header: HeaderName | None = None
    roles_header: HeaderName | None = None
    team_header: HeaderName | None = None
    roles: dict[str, list[str]] = {}


class Csrf(Section):
    """The host's CSRF token: the page reads it from `cookie` and sends it in `header`."""

    cookie: HeaderName
    header: HeaderName = "X-CSRFToken"


class Settings(Section):
    data_dir: Path = Path("data")
    database_url: Annotated[str, AfterValidator(_database_url)] | None = Field(None, repr=False)

    token: HeaderValue | None = Field(None, repr=False)
    jwt_secret: str | None = Field(None, repr=False)
    jwks_url: WholeUrl | None = None
    jwt_issuer: str | None = None
    jwt_audience: str | None = None
    jwt_roles_claim: Claim = "roles"
    jwt_team_claim: Claim = "team"
    jwt_scope_claim: Claim = "desk_scope"
    jwt_leeway_seconds: NonNegativeFloat = 60
    csrf: Csrf | None = None
    proxy: ProxySettings | None = None
    allowed_hosts: list[str] = []
    allowed_origins: list[Annotated[str, AfterValidator(_origin)]] = []

    model: str | None = None
    model_api: Api = "responses"
    model_url: UrlWithQuery | None = Field(None, repr=False)
    model_key: HeaderValue | KeySource | None = Field(None, repr=False)
    model_headers: dict[HeaderName, HeaderValue] = Field({}, repr=False)
    model_options: dict[str, JsonValue] = {}
    codex_url: HttpUrl = "https://chatgpt.com/backend-api/codex"
    archive_after_hours: PositiveFloat = 24
    suggestions: list[str] = []
    notice: str | None = None
    strings: dict[str, dict[str, str | dict[str, str]]] = {}

    openclaw: GatewaySettings | None = None
    gateways: dict[str, GatewaySettings] = {}
    contexts: list[Context] = []
    agent_allowlist: list[str] | None = None
    model_allowlist: list[str] | None = None
    agent_tools: dict[str, list[str]] = {}
    agent_slices: dict[str, list[str]] = {}
    invokable_tools: dict[str, list[str]] = {}
    bootstrap_include_session_summary: bool = False
    show_tool_details: bool = False
    redact_patterns: list[Annotated[str, AfterValidator(_pattern)]] = []

    limits: Limits = Limits()

    @model_validator(mode="after")
    def _jwks_is_pinned(self) -> Self:
        if self.jwks_url and not (self.jwt_issuer and self.jwt_audience):
            raise ValueError("jwks_url needs jwt_issuer and jwt_audience")
        return self

    def secrets(self) -> list[str]:
        """The values here that must be masked wherever they turn up."""
        query = parse_qsl(urlsplit(self.model_url or "").query)
        named = [*self.model_headers.items(), *query]
        # The last word leaves out a scheme, such as Bearer.
        sent = [value.rpartition(" ")[2] for name, value in named if _NAME_OF_A_SECRET.search(name)]
        own = [self.token, self.jwt_secret, self.model_key, self.database_url]
        return [*sent, *(value for value in own if isinstance(value, str))]
