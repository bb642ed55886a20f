"""A worker's inputs as a plan shows them. A value is None if the plan hides it."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from pulumi_takoform import protocol
from pulumi_takoform.form.call_settings import SECRETS
from pulumi_takoform.form.gate import SCHEDULED
from pulumi_takoform.form.specs import TOTAL_WEIGHT
from pulumi_takoform.plan.shown import shown_number, shown_numbers, shown_text, shown_texts

_DEFAULT_PORTS = {"http": ":80", "https": ":443"}

WorkerAddress = tuple[str, str]
"""A worker's space and its name on the host."""


@dataclass(frozen=True, slots=True)
class Version:
    """One version of a worker. A value is null if it is unknown or secret."""

    url: str | None
    handlers: list[str] | None
    weight: int | None


class Target(NamedTuple):
    """What says which job a call starts. One route often serves many, by its query or its body."""

    urls: frozenset[str | None]
    """Those that are really called, with no query, each in one spelling. None stands for any that the plan hides."""
    method: str | None
    query: str | None
    """Empty if there is none. Only a plan made with --show-secrets has its text, which no report may show."""
    body: str | None
    """As `query`."""

    @property
    def shows_urls(self) -> bool:
        return None not in self.urls

    def has_urls_of(self, other: "Target") -> bool:
        return self.shows_urls and self.urls == other.urls

    @property
    def is_shown(self) -> bool:
        return self.shows_urls and None not in self


class Request(NamedTuple):
    """What a plan shows of the request that a call to a worker makes."""

    target: Target
    secrets: tuple[str, ...]
    """The names of the secret settings that are set."""
    query_names: tuple[str, ...] | None
    header_names: tuple[str, ...] | None
    """In lower case."""

    @property
    def has_credentials(self) -> bool:
        """Whether it has a secret that is no part of its target."""
        return any(name not in Target._fields for name in self.secrets)


@dataclass(slots=True)
class WorkerInputs:
    space: str | None
    name: str | None
    is_endpoint: bool
    versions: list[Version] | None
    """An endpoint has one, with its route."""
    request: Request
    expect: str | None
    timeout_seconds: int | None
    retry_statuses: list[int] | None
    retry_for: str | None
    retries: int | None
    accept_statuses: list[int] | None
    auth: str | None
    """The class of its `auth`."""
    verify: bool | None
    has_handler: bool | None
    """Whether every version declares `scheduled`."""
    may_adopt: bool

    @property
    def address(self) -> WorkerAddress | None:
        return (self.space, self.name) if self.space and self.name else None

    @property
    def urls(self) -> list[str | None]:
        """The URLs as the program spells them."""
        return [*dict.fromkeys(version.url for version in self.versions)] if self.versions else [None]


def worker_inputs(inputs: dict[str, Any]) -> WorkerInputs:
    """Read either class of worker."""
    handlers, verify, is_endpoint = inputs.get("handlers"), inputs.get("verify") or False, "url" in inputs
    one_version = [{"url": inputs.get("url"), "handlers": [SCHEDULED], "weight": TOTAL_WEIGHT}]
    given = one_version if is_endpoint else inputs.get("versions")
    versions = [_version(version) for version in given] if isinstance(given, list) else None
    urls = [version.url and _called_url(version.url, is_endpoint) for version in versions] if versions else [None]
    return WorkerInputs(
        shown_text(inputs.get("space")),
        shown_text(inputs.get("name")),
        is_endpoint,
        versions,
        _request(inputs, frozenset(urls)),
        expect=shown_text(inputs.get("expect")),
        timeout_seconds=shown_number(inputs.get("timeout_seconds")),
        retry_statuses=shown_numbers(inputs.get("retry_statuses") or []),
        retry_for=shown_text(inputs.get("retry_for")),
        retries=shown_number(inputs.get("retries") or 0),
        accept_statuses=shown_numbers(inputs.get("accept_statuses") or []),
        auth=shown_text(auth.get("kind")) if isinstance(auth := inputs.get("auth"), dict) else None,
        verify=verify if isinstance(verify, bool) else None,
        has_handler=SCHEDULED in handlers if isinstance(handlers, list) else None,
        may_adopt=inputs["adopt"] is not False,
    )


def _request(inputs: dict[str, Any], urls: frozenset[str | None]) -> Request:
    query, body, headers = inputs.get("query") or "", inputs.get("body") or "", inputs.get("headers") or {}
    query_names = shown_texts(inputs.get("query_names")) if query else []
    header_names = [*headers] if isinstance(headers, dict) else shown_texts(inputs.get("header_names"))
    return Request(
        Target(urls, shown_text(inputs.get("method") or "POST"), shown_text(query), shown_text(body)),
        secrets=tuple(name for name in SECRETS if inputs.get(name)),
        query_names=None if query_names is None else tuple(query_names),
        header_names=None if header_names is None else tuple(sorted(map(str.lower, header_names))),
    )


def _version(given: object) -> Version:
    version = given if isinstance(given, dict) else {}
    url, handlers, weight = map(version.get, ("url", "handlers", "weight"))
    return Version(shown_text(url), shown_texts(handlers), shown_number(weight))


@lru_cache(maxsize=4096)
def _called_url(url: str, is_endpoint: bool) -> str:
    """Give the URL that a call goes to, without what makes no difference: the case of the host, and a default port."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    host = parts.netloc.lower().removesuffix(_DEFAULT_PORTS.get(parts.scheme, ""))
    path = (parts.path or "/") if is_endpoint else parts.path.rstrip("/") + protocol.PATH
    return parts._replace(netloc=host, path=path).geturl()
