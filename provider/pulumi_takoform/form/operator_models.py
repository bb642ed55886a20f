"""The requests and replies of the embedded host's routes for an operator. The host and the command line share them.

Times are RFC 3339, in UTC. A monitor runs `status` all day, so this module imports little.
"""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from pulumi_takoform.form.names import IDENTIFIER_PATTERN, LONGEST_PROGRAM_NAME

_Identifier = Annotated[str, Field(pattern=IDENTIFIER_PATTERN)]
_Typed = Annotated[str, Field(min_length=1, max_length=LONGEST_PROGRAM_NAME, pattern=r"^[^\x00]*$")]
"""A name or a service as a person types it. The host works out what it stands for."""
_RunId = Annotated[int, Field(ge=1, lt=2**63)]
_OneOrSeveral = BeforeValidator(lambda given: [given] if isinstance(given, str) else given)


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)


class _Reply(BaseModel):
    model_config = ConfigDict(defer_build=True)  # A command reads one or two of these, and need not wait for the rest.


# Runs


class FireRequest(_Request):
    space: _Identifier | None = None
    """With a name, None is the token's default space."""
    name: _Typed | None = None
    new: bool = False
    run: _RunId | None = None
    """Call for the match of this earlier run."""
    only_for: _RunId | None = None
    """Do nothing unless this is still the run that the trigger owes, or is failing by."""
    unless_paused: bool = False

    @model_validator(mode="after")
    def _has_one_way(self) -> Self:
        if (self.name is None) == (self.run is None) or (self.new and self.run):
            raise ValueError("Give either a trigger's name, with or without new: true, or the id of a run.")
        return self


class RunFilter(_Request):
    space: _Identifier | None = None
    name: _Typed | None = None
    worker: _Typed | None = None
    service: _Typed | None = None
    outcome: str | None = None


class Run(_Reply):
    id: int
    trigger: str
    program_name: str | None
    """The trigger's name in its program, while the trigger lasts."""
    trigger_uid: str
    space: str
    worker: str
    scheduled_for: str
    started_at: str | None
    finished_at: str | None
    duration_seconds: float | None
    """How long the work took, or None unless both its start and its end are known."""
    outcome: str
    detail: str
    manual: bool
    asked_by: str | None
    missed_until: str | None
    url: str | None
    tries: int
    next_try_at: str | None
    makes_good: int | None
    """Of a manual run for an earlier match: the id of that match's first run."""
    settled: bool
    """Whether it went wrong, and its match has since been made good or dismissed."""
    status: int | None
    """The HTTP status of its last reply."""
    request_id: str | None
    idempotency_key: str | None

    @property
    def waits_again(self) -> bool:
        """Whether a try is over, and its match's run is back to its own retries, which can take hours."""
        return self.next_try_at is not None and not self.manual

    @property
    def is_under_way(self) -> bool:
        """Whether whoever fired it has yet to hear what came of that."""
        return self.outcome == "running" and not self.waits_again


# Pauses


class Selection(_Request):
    """Some triggers of one space: those with these names, a worker's, a service's, or all."""

    space: _Identifier | None = None
    """None is the token's default space."""
    name: Annotated[list[_Typed], Field(max_length=100), _OneOrSeveral] = []
    worker: _Typed | None = None
    service: _Typed | None = None
    all: bool = False

    @model_validator(mode="after")
    def _has_one_way(self) -> Self:
        if sum(map(bool, (self.name, self.worker, self.service, self.all))) != 1:
            raise ValueError("Give either triggers' names, a worker, a service, or all: true.")
        return self


class PauseRequest(Selection):
    reason: str | None = None
    seconds: int | None = None


class Pause(_Reply):
    by: str
    reason: str | None
    since: str
    until: str | None


class NamedPause(Pause):
    name: str
    program_name: str | None
    space: str


class _OfSomeTriggers(_Reply):
    space: str
    triggers: list[str]
    program_names: dict[str, str]
    """For the first 100 of each list of names on the host: the names in their programs."""


class Paused(_OfSomeTriggers):
    paused: Pause


class Resumed(_OfSomeTriggers):
    paused_in_program: list[str]
    """The triggers that stay paused, since their program says so."""
    still_paused: list[str]
    """The triggers that stay paused, by a pause of their own."""


# What is owed


class Debt(_Reply):
    """A trigger that is failing, or owes a match."""

    trigger: str
    uid: str
    program_name: str | None
    space: str
    run: int
    scheduled_for: str | None
    """The match. None for the failure of a manual run."""
    outcome: str
    cause: str
    """The gist of the run's detail. With the outcome, it says whether the work may have been done."""
    paused: bool
    in_flight: int | None
    """The id of a run that is calling the trigger now."""


class Debts(_Reply):
    space: str
    debts: list[Debt]
    more: int
    """How many were left out, since there are too many for one reply."""
    calls_at_once: int
    """The most calls that this replica has in flight to one worker."""


class DismissRequest(Selection):
    reason: str
    only_for: list[_RunId] | None = None
    """Leave out each trigger that owes, or is failing by, another run than these."""


class Dismissal(_Reply):
    trigger: str
    run: int
    scheduled_for: str | None
    """The match that was given up. None for the failure of a manual run."""


class Dismissed(_Reply):
    space: str
    dismissed: list[Dismissal]


# Triggers and status


class TriggerFilter(_Request):
    space: _Identifier | None = None
    service: _Typed | None = None


class ListedTrigger(_Reply):
    """A row of `takoform-cron list`. The defaults are for an outside host, which tells less."""

    name: str
    program_name: str | None = None
    space: str
    uid: str
    worker: str
    worker_program_name: str | None = None
    service: str | None = None
    cron: str
    timezone: str = "UTC"
    next_run: str | None
    failing: bool | None = None
    paused: Pause | None = None
    last_outcome: str | None = None
    last_run: str | None = None
    owner: dict[str, str] | None = None


class SchedulerStatus(_Reply):
    behind: bool
    heartbeat_at: str | None


class Problem(_Reply):
    """Triggers that have gone wrong with one service and one kind of cause, or by one outage of the host."""

    service: str | None
    """None if the host was the cause."""
    outcome: str
    """If their runs are being retried, it is `running`, or `late` once that makes them failing."""
    cause: str
    since: str
    count: int
    triggers: list[str]
    """The first few, as SPACE/NAME with the name in the program."""


class Status(_Reply):
    ok: bool
    scheduler: SchedulerStatus
    triggers: int
    other_spaces: list[str]
    """The spaces that have triggers, if the one that was asked about has none."""
    failing_count: int
    failing: list[Run]
    retrying_count: int
    """The triggers that are not failing yet, and have a run that is being retried."""
    problems: list[Problem]
    spaces_without_channel: list[str]
    paused_count: int
    paused: list[NamedPause]


# The record of changes


class ChangeFilter(_Request):
    space: _Identifier | None = None
    name: _Typed | None = None


class Change(_Reply):
    id: int
    at: str
    by: str
    action: str
    space: str
    kind: str
    name: str
    program_name: str | None
    fields: dict[str, dict[str, str | None]]
    """For each field that changed, its value under "from" and under "to"."""


# Tokens


class TokenRequest(_Request):
    name: _Identifier
    role: Literal["read", "operate", "write"]
    spaces: Annotated[list[_Identifier], Field(min_length=1, max_length=200)] | None = None


class Token(_Reply):
    name: str
    role: str
    spaces: list[str] | None
    created_at: str


class NewToken(Token):
    token: str
