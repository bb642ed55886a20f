"""Fill a host's database directly, since the API would take minutes."""

import asyncio
import json
import uuid
from collections.abc import Sequence
from contextlib import closing

from sqlalchemy import func, select, text

from pulumi_takoform.form.addresses import service_of
from pulumi_takoform.form.call_settings import CallSettings
from pulumi_takoform.form.specs import ENDPOINT_FORM, TRIGGER_FORM, WORKER_FORM
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.db.keys import Keys
from pulumi_takoform.host.store.db.schema import answering, resources, runs, schedules
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.resources import worker_settings
from tests.support.api import trigger_spec, worker_spec
from tests.support.clocks import at

DAY = 86_400
MIDNIGHT = int(at("2027-01-05 00:00"))
CRON = "0 0 * * *"
SECRET_KEY = {"TAKOFORM_SECRET_KEY": "the-key-of-the-benchmarks-" * 2}


def seed(
    database_url: str,
    urls: Sequence[str],
    triggers: int,
    past_days: int = 0,
    cron: str = CRON,
    form: str = TRIGGER_FORM,
    *,
    endpoints: bool = False,
    settings: CallSettings | None = None,
    have_answered: bool = False,
) -> None:
    """Triggers that are next due at MIDNIGHT, each worker's together, with a run on each of the past days."""
    worker_form = ENDPOINT_FORM if endpoints else WORKER_FORM
    specs = [{"url": url} if endpoints else worker_spec(url) for url in urls]
    workers = [
        _resource(number + 1, worker_form, f"w{number}", spec) | {"service": service_of(url)}
        for number, (url, spec) in enumerate(zip(urls, specs, strict=True))
    ]
    pairs = []
    for number in range(triggers):
        worker = workers[number * len(workers) // triggers]
        spec = trigger_spec(worker["uid"], cron)
        pairs.append((_resource(len(workers) + number + 1, form, f"t{number}", spec), worker))
    plan = {"cron": cron, "next_at": MIDNIGHT, "edited_at": MIDNIGHT - DAY, "planned_at": MIDNIGHT - DAY}
    with closing(Database(database_url)) as database:
        database.migrate()
        with database.engine.begin() as connection:
            if connection.dialect.name == "sqlite":
                connection.exec_driver_sql("BEGIN")
            connection.execute(resources.insert(), workers + [trigger for trigger, _ in pairs])
            if pairs:
                rows = [{"trigger_id": trigger["id"], "worker_id": worker["id"], **plan} for trigger, worker in pairs]
                connection.execute(schedules.insert(), rows)
            if have_answered:
                connection.execute(answering.insert(), [{"worker_id": worker["id"]} for worker in workers])
            for day in range(-past_days, 0):
                connection.execute(runs.insert(), [_run(*pair, MIDNIGHT + day * DAY) for pair in pairs])
            if connection.dialect.name == "postgresql":  # As autovacuum would have by now.
                connection.execute(select(func.setval("resources_id_seq", len(workers) + triggers)))
                connection.execute(text("ANALYZE"))
        if settings:
            database.keys = Keys(SECRET_KEY["TAKOFORM_SECRET_KEY"])
            asyncio.run(database.write(_put_settings, [worker["uid"] for worker in workers], urls, settings))


def _put_settings(tx: Transaction, uids: Sequence[str], urls: Sequence[str], settings: CallSettings) -> None:
    for uid, url in zip(uids, urls, strict=True):
        worker_settings.put(tx, uid, None, [url], settings, "host")


def _resource(number: int, form: str, name: str, spec: object) -> dict[str, object]:
    identity = {"id": number, "uid": uuid.uuid4().hex, "form": form, "space": "default", "name": name}
    return identity | {"generation": 1, "spec": json.dumps(spec), "last_operation": "op-0", "service": None}


def _run(trigger: dict[str, object], worker: dict[str, object], match: int) -> dict[str, object]:
    whose = {f"trigger_{key}": trigger[key] for key in ("id", "uid", "name")}
    whose |= {"space": "default", "worker_id": worker["id"], "worker_name": worker["name"]}
    times = dict.fromkeys(("scheduled_for", "claimed_match", "started_at", "finished_at"), match)
    return whose | times | {"manual": False, "outcome": "accepted", "detail": ""}
