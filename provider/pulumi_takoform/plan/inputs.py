"""A resource's inputs as a plan shows them. A value is None if the plan hides it, as a secret or as not known yet."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pulumi_takoform.cron.api import Cron, CronError, Grammar, describe, describe_stored, read, read_stored
from pulumi_takoform.form.gate import SCHEDULED

_UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"
_SECRET = "[secret]"

Target = tuple[str, str]
"""A worker's space and name."""


@dataclass(slots=True)
class TriggerInputs:
    cron: str | None
    grammar: Grammar
    timezone: str | None
    schedule: Cron | None
    words: str
    worker: str | None
    space: str | None
    name: str | None
    hidden: dict[str, str]
    """Each field that the plan hides, and how."""
    verified: bool
    worker_uid: object
    adopt: bool

    @property
    def target(self) -> Target | None:
        return (self.space, self.worker) if self.space and self.worker else None


@dataclass(frozen=True, slots=True)
class Version:
    """One version of a worker. A value is null if it is unknown or secret."""

    url: str | None
    handlers: list[str] | None
    weight: int | None


@dataclass(slots=True)
class WorkerInputs:
    space: str | None
    name: str | None
    versions: list[Version] | None
    timeout_seconds: int | None
    has_token: bool
    has_headers: bool
    retry_statuses: list[int] | None
    verify: bool | None
    has_handler: bool | None
    adopt: bool

    @property
    def target(self) -> Target | None:
        return (self.space, self.name) if self.space and self.name else None

    @property
    def urls(self) -> set[str | None]:
        return {version.url for version in self.versions} if self.versions else {None}


def trigger_inputs(inputs: dict[str, Any], *, zoned: bool, live: bool = False) -> TriggerInputs:
    fields = ("cron", "worker", "space", "name", "timezone") if zoned else ("cron", "worker", "space", "name")
    shown = {field: _text(inputs.get(field)) for field in fields}
    hidden = {field: _how_hidden(inputs.get(field)) for field in fields if shown[field] is None}
    cron, timezone = shown["cron"], shown.get("timezone")
    grammar: Grammar = "standard" if zoned or inputs.get("grammar", "closed") != "closed" else "closed"
    if cron is None:
        schedule, words = None, f"A schedule that is {hidden['cron']}"
    elif "timezone" in hidden:
        schedule, words = None, f"A schedule in a time zone that is {hidden['timezone']}"
    else:
        schedule, words = _meaning(cron, None if live else grammar, timezone)
    return TriggerInputs(
        cron,
        grammar,
        timezone,
        schedule,
        words,
        shown["worker"],
        shown["space"],
        shown["name"],
        hidden,
        verified=inputs.get("gate") == "verified",
        worker_uid=inputs.get("worker_uid"),
        adopt=_may_adopt(inputs),
    )


def live_trigger(inputs: dict[str, Any]) -> TriggerInputs | None:
    """The trigger on the host that is adopted, as the provider found it."""
    if inputs.get("live_cron") is None:
        return None
    live = {"cron": inputs["live_cron"], "timezone": inputs.get("live_timezone")}
    return trigger_inputs(inputs | live, zoned=live["timezone"] is not None, live=True)


def worker_inputs(inputs: dict[str, Any]) -> WorkerInputs:
    versions, handlers = inputs.get("versions"), inputs.get("handlers")
    return WorkerInputs(
        _text(inputs.get("space")),
        _text(inputs.get("name")),
        [_version(version) for version in versions] if isinstance(versions, list) else None,
        _whole(inputs.get("timeout_seconds")),
        has_token=bool(inputs.get("token")),
        has_headers=bool(inputs.get("headers")),
        retry_statuses=_whole_numbers(inputs.get("retry_statuses") or []),
        verify=verify if isinstance(verify := inputs.get("verify") or False, bool) else None,
        has_handler=SCHEDULED in handlers if isinstance(handlers, list) else None,
        adopt=_may_adopt(inputs),
    )


@lru_cache(maxsize=4096)
def _meaning(cron: str, grammar: Grammar | None, timezone: str | None) -> tuple[Cron | None, str]:
    """With no grammar, or outside it, the text is a host's: a refresh or an adoption brought it."""
    try:
        schedule = read(cron, grammar, timezone) if grammar else read_stored(cron, timezone)
    except CronError:
        schedule = read_stored(cron, timezone)
    return schedule, describe(schedule) if schedule else describe_stored(cron, timezone)


def _version(given: object) -> Version:
    version = given if isinstance(given, dict) else {}
    handlers = version.get("handlers")
    seen = isinstance(handlers, list) and all(map(_text, handlers))
    return Version(_text(version.get("url")), handlers if seen else None, _whole(version.get("weight")))


def _text(value: object) -> str | None:
    return value if isinstance(value, str) and value not in (_SECRET, _UNKNOWN) else None


def _whole(value: object) -> int | None:
    return int(value) if isinstance(value, int) or (isinstance(value, float) and value.is_integer()) else None


def _whole_numbers(value: object) -> list[int] | None:
    if not isinstance(value, list):
        return None
    numbers = [number for number in map(_whole, value) if number is not None]
    return numbers if len(numbers) == len(value) else None


def _how_hidden(value: object) -> str:
    return "secret" if value == _SECRET or isinstance(value, dict) else "not known until `up`"


def _may_adopt(inputs: dict[str, Any]) -> bool:
    return inputs.get("adopt", False) is not False  # One that is unknown or secret may be True.
