"""What the page shows of triggers: all of them with the worst first, and one with its history."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Join, Select, bindparam, exists, func, select

from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.host.access import Spaces
from pulumi_takoform.host.store import health, owners, pauses
from pulumi_takoform.host.store.matches import Timing
from pulumi_takoform.host.store.tables import attached, replicas, runs, schedules, triggers, troubles, within, workers

LONGEST_CAUSE = 2000
"""A run's detail is cut one character after this, so that a cut can be told."""
STRIP = 20
_MOST_SPACES = 1000
_BEHIND_SECONDS = 30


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
            trigger, worker = (table.c.name.icontains(self.text, autoescape=True) for table in (triggers, workers))
            found.append(trigger | worker)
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
    trigger_id: int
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
    latest: list[Run]


class Overview(NamedTuple):
    triggers: list[Trigger]
    page: Page
    failing: int
    paused: int


_LIVE = schedules.join(triggers, triggers.c.id == schedules.c.trigger_id)
_NAME = (triggers.c.space, triggers.c.name)
_RUNS = select(
    *(runs.c[name] for name in Run._fields[:-2]),
    runs.c.finished_at - runs.c.started_at,
    func.substr(runs.c.detail, 1, LONGEST_CAUSE + 1),
)
_NEWEST = _RUNS.where(runs.c.space == bindparam("space"), runs.c.trigger_name == bindparam("name"))
_NEWEST = _NEWEST.order_by(runs.c.id.desc()).limit(bindparam("limit"))


def overview(connection: Connection, now: float, search: Search, number: int, size: int) -> Overview:
    """The failing, then the paused, then the rest, each by space and name.

    The three are counted and read apart, so that nothing sorts every trigger.
    """
    found = select(triggers.c.id).select_from(attached if search.text else _LIVE).where(*search.conditions())
    failing = exists().where(health.OF_TRIGGER, health.failing_run(now).is_not(None))
    paused = exists().where(pauses.OF_TRIGGER, pauses.in_force(now))
    groups = [found.where(failing), found.where(paused, ~failing), found.where(~failing, ~paused)]
    failing_count, only_paused, paused_count, total = (
        _count(connection, query) for query in (*groups[:2], found.where(paused), found)
    )
    page = Page.nearest(number, size, total)
    ids: list[int] = []
    skip = page.start
    for group, count in zip(groups, (failing_count, only_paused, total), strict=True):
        if skip < count and len(ids) < size:
            ids += connection.scalars(group.order_by(*_NAME).offset(skip).limit(size - len(ids)))
        skip = max(0, skip - count)
    shown = {trigger.id: trigger for trigger in _triggers(connection, now, triggers.c.id.in_(ids))}
    return Overview([shown[each] for each in ids if each in shown], page, failing_count, paused_count)


def spaces(connection: Connection, visible: Spaces) -> Sequence[str]:
    """Those that have a trigger."""
    query = select(triggers.c.space).select_from(_LIVE).where(within(triggers.c.space, visible)).distinct()
    return connection.scalars(query.order_by(triggers.c.space).limit(_MOST_SPACES)).all()


def trigger(connection: Connection, now: float, space: str, name: str) -> Trigger | None:
    return next(iter(_triggers(connection, now, triggers.c.space == space, triggers.c.name == name)), None)


def worker_urls(connection: Connection, worker_id: int) -> list[str]:
    spec = connection.scalar(select(workers.c.spec).where(workers.c.id == worker_id))
    return [version["url"] for version in json.loads(spec)["versions"]] if spec else []


def newest_runs(connection: Connection, space: str, name: str, limit: int, before: int | None = None) -> list[Run]:
    query = _NEWEST.where(runs.c.id < before) if before else _NEWEST
    return [Run._make(row) for row in connection.execute(query, {"space": space, "name": name, "limit": limit})]


def is_behind(connection: Connection, now: float) -> bool:
    """Whether no scheduler has been heard from lately, or a match has long been due. `status` says the same."""
    heartbeat = connection.scalar(select(func.max(replicas.c.beat_at)))
    oldest_due = connection.scalar(select(func.min(schedules.c.next_at)))
    return heartbeat is None or now - min(heartbeat, oldest_due or now) > _BEHIND_SECONDS


def with_pauses(now: float) -> Join:
    """Each trigger with its schedule, its worker and the pause that holds it, if one does."""
    return attached.outerjoin(pauses.pauses, pauses.OF_TRIGGER & pauses.in_force(now))


def _count(connection: Connection, query: Select[Any]) -> int:
    return connection.execute(query.with_only_columns(func.count())).scalar_one()


def _triggers(connection: Connection, now: float, *which: ColumnElement[bool]) -> list[Trigger]:
    query = select(
        *(triggers.c.id, *_NAME, triggers.c.owner, workers.c.name.label("worker"), schedules.c.worker_id),
        *(schedules.c.cron, schedules.c.zone, schedules.c.next_at, health.failing_run(now).label("failing_run")),
        *pauses.COLUMNS,
    )
    joined = with_pauses(now).outerjoin(troubles, health.OF_TRIGGER)
    rows: Sequence[Any] = connection.execute(query.select_from(joined).where(*which)).all()
    failures = _RUNS.where(runs.c.id.in_([row.failing_run for row in rows if row.failing_run]))
    failure_of = {row.id: Run._make(row) for row in connection.execute(failures)}
    found = []
    for row in rows:
        timing, pause = Timing(row.cron, row.zone), pauses.Pause.of(row) if row.paused_by else None
        found.append(
            Trigger(
                *(row.id, row.space, row.name, row.worker, row.worker_id, owners.parse(row.owner), timing),
                next_at=pause.match_after(timing) if pause else row.next_at,
                failure=failure_of.get(row.failing_run),
                pause=pause,
                latest=newest_runs(connection, row.space, row.name, STRIP),
            )
        )
    return found
