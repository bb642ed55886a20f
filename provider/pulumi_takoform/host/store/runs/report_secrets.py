"""The secrets to cut out of a run's report.

A report can come days after its call, when the worker has another token or is gone. So a run that awaits one keeps a
sealed copy of what its worker had at the call.
"""

from collections.abc import Mapping, Sequence

from sqlalchemy import delete, select, update

from pulumi_takoform.form.call_secrets import CallSecrets
from pulumi_takoform.form.call_settings import CallSettings
from pulumi_takoform.host import service_text
from pulumi_takoform.host.store.db.keys import Sealed
from pulumi_takoform.host.store.db.run_states import State
from pulumi_takoform.host.store.db.schema import alerts, report_secrets, runs
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.workers import settings
from pulumi_takoform.host.store.workers.settings import Binding

_WITHHELD = "The work reported a fault. Its text is not shown, as this host cannot decrypt the secrets to cut from it."


def keep(tx: Transaction, sealed_by_run: Mapping[int, Sequence[Sealed]]) -> None:
    """Keep the secrets of those of these runs that await a report."""
    awaiting = tx.among(runs.c.id, list(sealed_by_run)) & runs.c.report_by.is_not(None)
    rows = [{"run_id": id_, "sealed": sealed_by_run[id_]} for id_ in tx.scalars(select(runs.c.id).where(awaiting))]
    if rows:
        tx.execute(tx.insert(report_secrets).on_conflict_do_nothing(), rows)


def admit_report(tx: Transaction, run_id: int, text: str) -> str:
    """Return a report's text without the secrets that its worker had at the call or has now, and forget the former."""
    kept = delete(report_secrets).where(report_secrets.c.run_id == run_id).returning(report_secrets.c.sealed)
    worker_id = tx.execute(select(runs.c.worker_id).where(runs.c.id == run_id)).scalar_one()
    sealed = [*(tx.scalar(kept) or ()), *settings.load(tx, worker_id).sealed]
    secrets = _open_all(tx, sealed)
    if secrets is None:
        return text and _WITHHELD
    return service_text.admit(text, secrets)


def cut_stored_reports(tx: Transaction) -> None:
    """Finish migration 0011, which has no key: cut the reports that it marked, and the alerts that quote them.

    One whose secrets this host cannot open stays marked, for a start with the right key.
    """
    marked = select(runs.c.id, runs.c.space, runs.c.trigger_name, runs.c.detail, report_secrets.c.sealed)
    for run in tx.execute(marked.join_from(report_secrets, runs).where(runs.c.state == State.ENDED.value)).all():
        if (secrets := _open_all(tx, run.sealed)) is None:
            continue
        tx.execute(delete(report_secrets).where(report_secrets.c.run_id == run.id))
        if (detail := service_text.without_secrets(run.detail, secrets)) == run.detail:
            continue
        tx.execute(update(runs).where(runs.c.id == run.id).values(detail=detail))
        named = (alerts.c.space == run.space) & (alerts.c.name == run.trigger_name)
        for cause in tx.scalars(select(alerts.c.cause).where(named).distinct()).all():
            quoting = update(alerts).where(named, alerts.c.cause == cause)
            tx.execute(quoting.values(cause=service_text.without_secrets(cause, secrets)))


def seal_again(tx: Transaction, *, exactly: bool) -> None:
    """Put the kept secrets under all this host's keys; with `exactly`, under no other."""
    keys = tx.keys
    for run_id, before in tx.execute(select(report_secrets).order_by(report_secrets.c.run_id)).all():
        if any(keys.differ_from(sealed, exactly=exactly) for sealed in before):
            after = [keys.seal_again(sealed, exactly=exactly) or sealed for sealed in before]
            tx.execute(update(report_secrets).where(report_secrets.c.run_id == run_id).values(sealed=after))


def _open_all(tx: Transaction, all_sealed: Sequence[Sealed]) -> list[CallSecrets] | None:
    """Decrypt the secrets. None if this host's keys do not open every one."""
    opened = [Binding.open(sealed, tx.keys) for sealed in all_sealed]
    return [CallSettings(**binding.secret_values).secrets for binding in opened if binding] if all(opened) else None
