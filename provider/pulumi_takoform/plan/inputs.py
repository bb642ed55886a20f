"""A resource's inputs as a plan shows them. A value is None if the plan hides it, as a secret or as not known yet."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from pulumi_takoform import protocol
from pulumi_takoform.cron.api import Cron, CronError, Grammar, describe, describe_stored, read, read_stored
from pulumi_takoform.form.gate import SCHEDULED
from pulumi_takoform.form.specs import TOTAL_WEIGHT
from pulumi_takoform.plan.frequency import runs_per_month
from pulumi_takoform.state.resources import SECRET_TEXT, UNKNOWN_TEXT

_DEFAULT_PORTS = {"http": ":80", "https": ":443"}

WorkerAddress = tuple[str, str]
"""A worker's space and its name on the host."""


@dataclass(slots=True)
class TriggerInputs:
    cron: str | None
    grammar: Grammar
    timezone: str | None
    schedule: Cron | None
    """What `cron` means, or None if that cannot be told."""
    schedule_words: str
    paused: bool | None
    worker: str | None
    space: str | None
    name: str | None
    hidden: dict[str, str]
    """For each field that the plan hides, whether it is secret or not known yet, in words."""
    gate_verified: bool
    worker_uid: object
    may_adopt: bool

    @property
    def worker_address(self) -> WorkerAddress | None:
        return (self.space, self.worker) if self.space and self.worker else None

    @property
    def runs_per_month(self) -> float | None:
        if self.paused:
            return 0
        return runs_per_month(self.schedule) if self.schedule else None


@dataclass(frozen=True, slots=True)
class Version:
    """One version of a worker. A value is null if it is unknown or secret."""

    url: str | None
    handlers: list[str] | None
    weight: int | None


class Request(NamedTuple):
    """What a plan shows of the request that a call to a worker makes."""

    urls: frozenset[str | None]
    """Those that are really called, with no query, each in one spelling. None stands for any that the plan hides."""
    method: str | None
    query: str | None
    """Empty if there is none. Only a plan made with --show-secrets has its text, which no report may show."""
    body: str | None
    """As `query`."""
    has_token: bool
    header_names: frozenset[str] | None
    """In lower case. None if there are headers, and the plan hides their names."""

    @property
    def has_headers(self) -> bool:
        return self.header_names is None or bool(self.header_names)

    @property
    def has_query(self) -> bool:
        return self.query != ""

    @property
    def has_body(self) -> bool:
        return self.body != ""

    @property
    def has_secrets(self) -> bool:
        return self.has_token or self.has_headers

    @property
    def shows_urls(self) -> bool:
        return None not in self.urls

    @property
    def is_comparable(self) -> bool:
        """Whether the plan shows all that says which job is called. One route often serves many, by query or body."""
        return self.shows_urls and None not in (self.method, self.query, self.body)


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


def trigger_inputs(inputs: dict[str, Any], *, from_host: bool = False) -> TriggerInputs:
    """Read either class of trigger. With `from_host`, the cron is a host's text, which has no grammar of ours."""
    zoned = inputs.get("timezone") is not None
    fields = ("cron", "worker", "space", "name", "timezone") if zoned else ("cron", "worker", "space", "name")
    shown = {field: _shown_text(inputs.get(field)) for field in fields}
    hidden = {field: _why_hidden(inputs.get(field)) for field in fields if shown[field] is None}
    paused = inputs.get("paused") or False
    if not isinstance(paused, bool):
        hidden["paused"], paused = _why_hidden(paused), None
    cron, timezone = shown["cron"], shown.get("timezone")
    grammar: Grammar = "standard" if zoned or inputs.get("grammar", "closed") != "closed" else "closed"
    if cron is None:
        schedule, words = None, f"A schedule that is {hidden['cron']}"
    elif "timezone" in hidden:
        schedule, words = None, f"A schedule in a time zone that is {hidden['timezone']}"
    else:
        schedule, words = _schedule_and_words(cron, None if from_host else grammar, timezone)
    return TriggerInputs(
        cron,
        grammar,
        timezone,
        schedule,
        words,
        paused,
        shown["worker"],
        shown["space"],
        shown["name"],
        hidden,
        gate_verified=inputs.get("gate") == "verified",
        worker_uid=inputs.get("worker_uid"),
        may_adopt=_may_adopt(inputs),
    )


def adopted_trigger(inputs: dict[str, Any]) -> TriggerInputs | None:
    """Read the live trigger that these inputs adopt, as the provider found it on the host, if there is one."""
    if inputs.get("live_cron") is None:
        return None
    live = {"cron": inputs["live_cron"], "timezone": inputs.get("live_timezone"), "paused": False}
    return trigger_inputs(inputs | live, from_host=True)


def worker_inputs(inputs: dict[str, Any]) -> WorkerInputs:
    """Read either class of worker."""
    handlers, verify, is_endpoint = inputs.get("handlers"), inputs.get("verify") or False, "url" in inputs
    one_version = [{"url": inputs.get("url"), "handlers": [SCHEDULED], "weight": TOTAL_WEIGHT}]
    given = one_version if is_endpoint else inputs.get("versions")
    versions = [_version(version) for version in given] if isinstance(given, list) else None
    urls = [version.url and _called_url(version.url, is_endpoint) for version in versions] if versions else [None]
    request = Request(
        frozenset(urls),
        method=_shown_text(inputs.get("method") or "POST"),
        query=_shown_text(inputs.get("query") or ""),
        body=_shown_text(inputs.get("body") or ""),
        has_token=bool(inputs.get("token")),
        header_names=_header_names(inputs.get("headers") or {}),
    )
    return WorkerInputs(
        _shown_text(inputs.get("space")),
        _shown_text(inputs.get("name")),
        is_endpoint,
        versions,
        request,
        expect=_shown_text(inputs.get("expect")),
        timeout_seconds=_whole_number(inputs.get("timeout_seconds")),
        retry_statuses=_whole_numbers(inputs.get("retry_statuses") or []),
        retry_for=_shown_text(inputs.get("retry_for")),
        verify=verify if isinstance(verify, bool) else None,
        has_handler=SCHEDULED in handlers if isinstance(handlers, list) else None,
        may_adopt=_may_adopt(inputs),
    )


@lru_cache(maxsize=4096)
def _schedule_and_words(cron: str, grammar: Grammar | None, timezone: str | None) -> tuple[Cron | None, str]:
    """Read a cron. One that has no grammar, or is outside it, came from a host by a refresh or an adoption."""
    try:
        schedule = read(cron, grammar, timezone) if grammar else read_stored(cron, timezone)
    except CronError:
        schedule = read_stored(cron, timezone)
    return schedule, describe(schedule) if schedule else describe_stored(cron, timezone)


def _version(given: object) -> Version:
    version = given if isinstance(given, dict) else {}
    handlers = version.get("handlers")
    shown = isinstance(handlers, list) and all(map(_shown_text, handlers))
    return Version(_shown_text(version.get("url")), handlers if shown else None, _whole_number(version.get("weight")))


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


def _header_names(headers: object) -> frozenset[str] | None:
    return frozenset(name.lower() for name in headers) if isinstance(headers, dict) else None


def _shown_text(value: object) -> str | None:
    return value if isinstance(value, str) and value not in (SECRET_TEXT, UNKNOWN_TEXT) else None


def _whole_number(value: object) -> int | None:
    return int(value) if isinstance(value, int) or (isinstance(value, float) and value.is_integer()) else None


def _whole_numbers(value: object) -> list[int] | None:
    if not isinstance(value, list):
        return None
    numbers = [number for number in map(_whole_number, value) if number is not None]
    return numbers if len(numbers) == len(value) else None


def _why_hidden(value: object) -> str:
    return "secret" if value == SECRET_TEXT or isinstance(value, dict) else "not known until `up`"


def _may_adopt(inputs: dict[str, Any]) -> bool:
    return inputs["adopt"] is not False  # A value that is unknown or secret may be True.
