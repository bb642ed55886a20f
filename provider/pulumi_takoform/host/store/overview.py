"""What the page shows of triggers: all of them with the worst first, and one with its history.

Open tabs ask for this while the host fires. Each row that is fetched takes the interpreter's lock from the event loop,
so there are few statements, and none has more rows than the page has lines.
"""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, FromClause, Join, Text, cast, exists, func, select, tuple_

from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.host.access import Spaces
from pulumi_takoform.host.store import health, owners, pauses
from pulumi_takoform.host.store.matches import Timing
from pulumi_takoform.host.store.tables import attached, resources, runs, schedules, triggers, troubles, within, workers

LONGEST_CAUSE = 2000
"""A run's detail is cut one character after this, so that a cut can be told."""
STRIP = 20
_MOST_SPACES = 1000


class Search(NamedTuple):
    visible: Spaces
    space: str = ""
    text: str = ""
    """Part of the name of a trigger or of its worker, in any case."""

    def conditions(self) -> list[ColumnElement[bool]]:
        found = [within(triggers.c.space, self.visible)]
        if self.space:
            found.append(triggers.c.space == self.space)
        if self.text:
            trigger, worker = (table.c.name.icontains(self.text, autoescape=True) for table in (triggers, resources))
            named = _WORKERS_IN_USE.where(worker).cte()
            found.append(trigger | schedules.c.worker_id.in_(select(named)))
        return found


class Page(NamedTuple):
    number: int
    size: int
    total: int

    @classmethod
    def nearest(cls, number: int, size: int, total: int) -> "Page":
        """A page that has emptied since its link was made gives way to the last."""
        return cls(min(number, cls(1, size, total).last), size, total)

    @property
    def last(self) -> int:
        return max(1, -(-self.total // self.size))

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size

    @property
    def end(self) -> int:
        return min(self.start + self.size, self.total)


class Run(NamedTuple):
    id: int
    outcome: str
    scheduled_for: int
    missed_until: int | None
    manual: bool
    asked_by: str | None
    took: float | None
    detail: str


class Trigger(NamedTuple):
    id: int
    space: str
    name: str
    worker: str
    worker_id: int
    owner: Owner | None
    timing: Timing
    next_at: int | None
    """Its next call, which is after any pause."""
    failure: Run | None
    pause: pauses.Pause | None
    latest: tuple[str, ...]
    """The outcomes of the last runs under its name, newest first."""
    has_run: bool
    """Whether the newest of them is its own, and not that of a trigger which it replaced."""


class Overview(NamedTuple):
    triggers: list[Trigger]
    page: Page
    failing: int
    paused: int


def _columns_of_a_run(table: FromClause) -> list[ColumnElement[Any]]:
    took, detail = table.c.finished_at - table.c.started_at, func.substr(table.c.detail, 1, LONGEST_CAUSE + 1)
    return [*(table.c[name] for name in Run._fields[:-2]), took, detail]


_LIVE = schedules.join(triggers, triggers.c.id == schedules.c.trigger_id)
_NAME = (triggers.c.space, triggers.c.name)
_RUNS = select(*_columns_of_a_run(runs))
_failed = runs.alias("failed")
_FAILURE = [column.label(None) for column in _columns_of_a_run(_failed)]
_WORKERS_IN_USE = select(resources.c.id).where(resources.c.id.in_(select(schedules.alias().c.worker_id)))
_SPACES = select(resources.c.space).distinct().subquery()
_HAS_A_TRIGGER = select(triggers.c.id).select_from(_LIVE).where(triggers.c.space == _SPACES.c.space).exists()
_last = select(runs.c.id, runs.c.trigger_uid, runs.c.outcome)
_last = _last.where(runs.c.space == triggers.c.space, runs.c.trigger_name == triggers.c.name)
_latest = _last.order_by(runs.c.id.desc()).limit(STRIP).correlate(triggers).subquery()
_entry = cast(_latest.c.id, Text) + " " + _latest.c.trigger_uid + " " + _latest.c.outcome
_LATEST = select(func.aggregate_strings(_entry, " ")).scalar_subquery().label("latest")
"""For each trigger, three words for each of its last runs, in no order: the id, the trigger's id and the outcome."""


def overview(connection: Connection, now: float, search: Search, number: int, size: int) -> Overview:
    """The failing, then the paused, then the rest, each by space and name.

    The three are read apart, so that nothing sorts every trigger, and the first two start from their own small tables.
    """
    found = select(triggers.c.id).select_from(_LIVE).where(*search.conditions())
    failing_run = health.failing_run(now)
    troubled, in_force = failing_run.is_not(None), pauses.in_force(now)
    failing = found.where(tuple_(*_NAME).in_(select(troubles.c.space, troubles.c.name).where(troubled)))
    paused = found.where(tuple_(*_NAME).in_(select(pauses.pauses.c.space, pauses.pauses.c.name).where(in_force)))
    not_failing = ~exists().where(health.OF_TRIGGER, troubled)
    only_paused = paused.where(not_failing)
    rest = found.where(not_failing, ~exists().where(pauses.OF_TRIGGER, in_force))
    counts = (
        query.with_only_columns(func.count()).scalar_subquery() for query in (failing, only_paused, paused, found)
    )
    failing_count, only_paused_count, paused_count, total = connection.execute(select(*counts)).one()
    page = Page.nearest(number, size, total)
    shown: list[Trigger] = []
    skip = page.start
    for group, count in ((failing, failing_count), (only_paused, only_paused_count), (rest, total)):
        if skip < count and (wanted := page.end - page.start - len(shown)):
            ids = group.order_by(*_NAME).offset(skip).limit(wanted).correlate(None)
            shown += _triggers(connection, now, failing_run, triggers.c.id.in_(ids))
        skip = max(0, skip - count)
    return Overview(shown, page, failing_count, paused_count)


def spaces(connection: Connection, visible: Spaces) -> Sequence[str]:
    """Those that have a trigger."""
    space = _SPACES.c.space
    query = select(space).where(within(space, visible), _HAS_A_TRIGGER)
    return connection.scalars(query.order_by(space).limit(_MOST_SPACES)).all()


def trigger(connection: Connection, now: float, space: str, name: str) -> Trigger | None:
    named = (triggers.c.space == space) & (triggers.c.name == name)
    return next(iter(_triggers(connection, now, health.failing_run(now), named)), None)


def worker_urls(connection: Connection, worker_id: int) -> list[str]:
    spec = connection.scalar(select(workers.c.spec).where(workers.c.id == worker_id))
    return [version["url"] for version in json.loads(spec)["versions"]] if spec else []


def newest_runs(connection: Connection, space: str, name: str, limit: int, before: int | None = None) -> list[Run]:
    query = _RUNS.where(runs.c.space == space, runs.c.trigger_name == name, *([runs.c.id < before] if before else []))
    return [Run._make(row) for row in connection.execute(query.order_by(runs.c.id.desc()).limit(limit))]


def with_pauses(now: float) -> Join:
    """Each trigger with its schedule, its worker and the pause that holds it, if one does."""
    return attached.outerjoin(pauses.pauses, pauses.OF_TRIGGER & pauses.in_force(now))


def _triggers(
    connection: Connection, now: float, failing_run: ColumnElement[Any], which: ColumnElement[bool]
) -> list[Trigger]:
    query = select(
        *(
            triggers.c.id,
            triggers.c.uid,
            *_NAME,
            triggers.c.owner,
            workers.c.name.label("worker"),
            schedules.c.worker_id,
        ),
        *(schedules.c.cron, schedules.c.zone, schedules.c.next_at, _LATEST, *pauses.COLUMNS, *_FAILURE),
    )
    joined = with_pauses(now).outerjoin(troubles, health.OF_TRIGGER).outerjoin(_failed, _failed.c.id == failing_run)
    rows = connection.execute(query.select_from(joined).where(which).order_by(*_NAME))
    return [_trigger(row) for row in rows]


def _trigger(row: Any) -> Trigger:
    timing, pause = Timing(row.cron, row.zone), pauses.Pause.of(row) if row.paused_by else None
    failure = Run._make(row[-len(Run._fields) :])
    words = (row.latest or "").split()
    latest = sorted(zip(map(int, words[::3]), words[1::3], words[2::3], strict=True), reverse=True)
    return Trigger(
        *(row.id, row.space, row.name, row.worker, row.worker_id, owners.parse(row.owner), timing),
        next_at=pause.match_after(timing) if pause else row.next_at,
        failure=failure if failure.id else None,
        pause=pause,
        latest=tuple([outcome for _, _, outcome in latest]),
        has_run=bool(latest) and latest[0][1] == row.uid,
    )
