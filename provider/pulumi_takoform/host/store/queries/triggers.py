"""A trigger as the API and the page show it."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, case, func, select

from pulumi_takoform.form.operator_models import ListedTrigger, TriggerFilter
from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.form.specs import ENDPOINT_FORM
from pulumi_takoform.host.access import Spaces
from pulumi_takoform.host.store.db.schema import runs, schedules, trigger_health, triggers, within, workers
from pulumi_takoform.host.store.db.transaction import AnySelect, Transaction
from pulumi_takoform.host.store.queries.runs import RunView, optional_timestamp
from pulumi_takoform.host.store.resources import owners
from pulumi_takoform.host.store.runs import health
from pulumi_takoform.host.store.scheduling import names, pauses
from pulumi_takoform.host.store.scheduling.matches import Timing
from pulumi_takoform.host.store.scheduling.pauses import Pause
from pulumi_takoform.host.store.workers import versions
from pulumi_takoform.protocol import Outcome

_MOST_NAMED = 100
_LONGEST_CAUSE = 500  # How much of a run's detail comes with its trigger.

_earlier, _last = runs.alias("earlier"), runs.alias("last")
_LAST_RUN = RunView.columns(_last, _LONGEST_CAUSE)
# It searches by the name alone and joins nothing, which leaves a planner no choice but to step along an index. That
# is enough, since a trigger's runs all come after those of any other that had its name.
_NEWEST_HARMLESS_RUN = (
    select(case((_earlier.c.trigger_id == triggers.c.id, _earlier.c.id)))
    .where(_earlier.c.trigger_name == triggers.c.name, _earlier.c.space == triggers.c.space)
    .where(_earlier.c.outcome.in_([Outcome.ACCEPTED.value, Outcome.SKIPPED.value]))
    .order_by(_earlier.c.id.desc())
    .limit(1)
    .correlate(triggers)
    .scalar_subquery()
)
_IS_LAST_RUN = _last.c.id == func.coalesce(trigger_health.c.failed_run, _NEWEST_HARMLESS_RUN)
_VIEW_COLUMNS = select(
    *(triggers.c.id, triggers.c.uid, triggers.c.space, triggers.c.name, triggers.c.owner),
    *(workers.c.name.label("worker"), schedules.c.worker_id),
    *(schedules.c.cron, schedules.c.zone, schedules.c.next_at, schedules.c.edited_at, schedules.c.paused_in_program),
    *(triggers.c.program_name, workers.c.program_name.label("worker_program_name"), workers.c.service),
    *pauses.COLUMNS,
    trigger_health.c.failing_since,
    *_LAST_RUN,
)


class TriggerView(NamedTuple):
    id: int
    uid: str
    space: str
    name: str
    worker: str
    worker_id: int
    owner: Owner | None
    timing: Timing
    program_name: str | None
    worker_program_name: str | None
    service: str
    next_at: int | None
    """Its next call, which is after any pause."""
    pause: Pause | None
    failing_since: float | None
    last_run: RunView | None
    """The run that makes it failing, or else its newest that was accepted or skipped."""

    @property
    def failing(self) -> bool:
        return self.failing_since is not None

    @property
    def failure(self) -> RunView | None:
        return self.last_run if self.failing else None

    @property
    def title(self) -> str:
        """The name that people know it by."""
        return self.program_name or self.name

    @property
    def document(self) -> ListedTrigger:
        return ListedTrigger(
            name=self.name,
            program_name=self.program_name,
            space=self.space,
            uid=self.uid,
            worker=self.worker,
            worker_program_name=self.worker_program_name,
            service=self.service,
            cron=self.timing.cron,
            timezone=self.timing.zone or "UTC",
            next_run=optional_timestamp(self.next_at),
            failing=self.failing,
            paused=self.pause.document if self.pause else None,
            last_outcome=self.last_run.outcome if self.last_run else None,
            last_run=optional_timestamp(self.last_run.scheduled_for if self.last_run else None),
            owner={"project": self.owner.project, "stack": self.owner.stack} if self.owner else None,
        )


def page(tx: Transaction, visible: Spaces, wanted: TriggerFilter, after: int | None, limit: int) -> list[TriggerView]:
    """Return a page of triggers, in the order of their ids."""
    query = _select_views(tx.now()).where(schedules.c.trigger_id > (after or 0), within(triggers.c.space, visible))
    if wanted.space:  # Adding "" keeps SQLite from using the index on space, and sorting it anew for each page.
        query = query.where(triggers.c.space + "" == wanted.space)
    if wanted.service:
        query = query.where(workers.c.service.in_(names.resolve_service(tx, visible, wanted.space, wanted.service)))
    return [_view(row) for row in tx.execute(query.order_by(schedules.c.trigger_id).limit(limit))]


def by_name(tx: Transaction, now: float, which: Sequence[ColumnElement[bool]]) -> list[TriggerView]:
    """Return the triggers that meet all the conditions, in the order of their spaces and names."""
    query = _select_views(now).where(*which).order_by(triggers.c.space, triggers.c.name)
    return [_view(row) for row in tx.execute(query)]


def find(tx: Transaction, now: float, space: str, name: str) -> TriggerView | None:
    return next(iter(by_name(tx, now, [triggers.c.space == space, triggers.c.name == name])), None)


def program_names(tx: Transaction, space: str, *lists: Sequence[str]) -> dict[str, str]:
    """Return the names in their programs of the first few triggers of each list, by their names on the host."""
    named = triggers.c.name.in_([name for names_on_host in lists for name in names_on_host[:_MOST_NAMED]])
    query = select(triggers.c.name, triggers.c.program_name).where(triggers.c.space == space, named)
    return {name: program_name for name, program_name in tx.fetch_many(query) if program_name}


def pauses_of(tx: Transaction, now: float, trigger: TriggerView) -> list[Pause]:
    """Return each pause that holds a trigger: its program's first, and then its operators' by their starts."""
    stored = (each.pause for each in pauses.load(tx, [trigger.id]).get(trigger.id, [])) if trigger.pause else ()
    in_program = [trigger.pause] if trigger.pause and trigger.pause.is_in_program else []
    return [*in_program, *(pause for pause in stored if pause.until is None or pause.until > now)]


def worker_addresses(tx: Transaction, worker_id: int) -> list[str]:
    """Return an HttpWorker's URLs, or an HttpEndpoint's method and route."""
    worker = tx.execute(select(workers.c.form, workers.c.spec).where(workers.c.id == worker_id)).first()
    if worker is None:
        return []
    method = json.loads(worker.spec).get("method", "POST")
    return [f"{method} {url}" if worker.form == ENDPOINT_FORM else url for url in versions.urls_in(worker.spec)]


def _select_views(now: float) -> AnySelect:
    joined = pauses.triggers_with_pauses(now).outerjoin(trigger_health, health.OF_TRIGGER)
    return _VIEW_COLUMNS.select_from(joined.outerjoin(_last, _IS_LAST_RUN))


def _view(row: Row[Any]) -> TriggerView:
    timing = Timing(row.cron, row.zone)
    pause = Pause.of(row) if row.paused_by else None
    if row.paused_in_program:  # It outlasts an operator's pause, so it is the one to show.
        pause = Pause.in_program(row.edited_at)
    last_run = RunView._make(row[-len(_LAST_RUN) :])
    return TriggerView(
        *(row.id, row.uid, row.space, row.name, row.worker, row.worker_id, owners.parse(row.owner), timing),
        *(row.program_name, row.worker_program_name, row.service),
        next_at=pause.match_after(timing) if pause else row.next_at,
        pause=pause,
        failing_since=row.failing_since,
        last_run=last_run if last_run.id else None,
    )
