"""`fire --failing` and `dismiss --failing`: act on every trigger that is failing or owes a match."""

import sys
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout

from pulumi_takoform.cli.connection import is_at_a_terminal, request
from pulumi_takoform.cli.output import CommandError, print_table, short_time
from pulumi_takoform.cli.progress import progress
from pulumi_takoform.client.embedded.operator import OperatorRoutes
from pulumi_takoform.client.errors import RefusedError
from pulumi_takoform.form.operator_models import Debt, Debts, Dismissed, DismissRequest, FireRequest, Run, Selection
from pulumi_takoform.form.routes import NOT_OWED
from pulumi_takoform.protocol import Outcome
from pulumi_takoform.text import quote, quote_all

_POLL_SECONDS = 0.1
_DISMISSED_AT_ONCE = 2000  # Their runs' ids must fit in one request.


def confirmed(routes: OperatorRoutes, selection: Selection, verb: str, *, yes: bool) -> Debts:
    """List what is owed, and ask whether to go on. Returns the debts of the triggers that are not paused."""
    found = routes.debts(selection)
    chosen = [debt for debt in found.debts if not debt.paused]
    with redirect_stdout(sys.stderr):
        if chosen:
            print_table(["TRIGGER", "OWES THE MATCH (UTC)", "RUN", "OUTCOME", "CAUSE"], list(map(_row, chosen)))
        if paused := [_title(debt) for debt in found.debts if debt.paused]:
            print(f"Left out, because they are paused: {quote_all(paused)}.")
        if found.more:
            print(f"Left out: {found.more:,} more. Run this again for them.")
        if not chosen:
            print(f"Nothing to {verb} in space {quote(found.space)}.")
        elif not yes:
            _ask(f"{verb.capitalize()} these {len(chosen):,} in space {quote(found.space)}?")
    return found.model_copy(update={"debts": chosen})


def fire_all(routes: OperatorRoutes, found: Debts) -> list[Run]:
    """Call each trigger once, with no more calls in flight than the host makes to one worker, and wait for them all.

    The host keeps no list, so an interrupt leaves the rest owed. A second run waits for the calls that are still in
    flight, and does not find those that were accepted.
    """
    waiting = deque(sorted(found.debts, key=lambda debt: not debt.in_flight))  # Those count towards the limit.
    going, done, changed = list[Run](), list[Run](), list[str]()
    with progress() as show:
        while waiting or going:
            if waiting and len(going) < found.calls_at_once:
                debt = waiting.popleft()
                if run := _start(routes, debt):
                    going.append(run)
                else:
                    changed.append(_title(debt))
            else:
                going = _still_going(routes, going, done.append)
            accepted = sum(run.outcome == Outcome.ACCEPTED for run in done)
            show(f"{len(done):,} of {len(found.debts):,} done, {accepted:,} accepted, {len(going):,} in flight")
    if changed:
        print(f"Not called, because they changed since they were listed: {quote_all(changed)}.", file=sys.stderr)
    return sorted(done, key=lambda run: run.trigger)


def dismiss_all(routes: OperatorRoutes, found: Debts, reason: str) -> Dismissed:
    """Dismiss what was listed. A trigger that has failed again since then keeps its new failure."""
    done = Dismissed(space=found.space, dismissed=[])
    with progress() as show:
        for start in range(0, len(found.debts), _DISMISSED_AT_ONCE):
            show(f"{start:,} of {len(found.debts):,} dismissed")
            run_ids = [debt.run for debt in found.debts[start : start + _DISMISSED_AT_ONCE]]
            wanted = request(DismissRequest, space=found.space, all=True, reason=reason, only_for=run_ids)
            done.dismissed += routes.dismiss(wanted).dismissed
    return done


def _start(routes: OperatorRoutes, debt: Debt) -> Run | None:
    """Return the run that calls for a debt. None if the trigger has been put right, paused or deleted meanwhile."""
    if debt.in_flight:
        return routes.run(debt.in_flight)
    try:
        return routes.fire(FireRequest(space=debt.space, name=debt.uid, only_for=debt.run, unless_paused=True))
    except RefusedError as refusal:
        if refusal.is_not_found or refusal.code == NOT_OWED:
            return None
        raise


def _still_going(routes: OperatorRoutes, going: Sequence[Run], on_end: Callable[[Run], None]) -> list[Run]:
    latest = [routes.run(run.id) for run in going]
    for run in latest:
        if not run.is_under_way:
            on_end(run)
    if all(run.is_under_way for run in latest):
        time.sleep(_POLL_SECONDS)
    return [run for run in latest if run.is_under_way]


def _ask(question: str) -> None:
    if not is_at_a_terminal():
        raise CommandError("Nothing was done, because there is no terminal to ask at. Add --yes.")
    print(f"{question} [y/N] ", end="", flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise CommandError("Nothing was done.")


def _row(debt: Debt) -> list[str]:
    match = short_time(debt.scheduled_for) if debt.scheduled_for else "none: a manual run failed"
    return [_title(debt), match, str(debt.run), debt.outcome, debt.cause]


def _title(debt: Debt) -> str:
    return debt.program_name or debt.trigger
