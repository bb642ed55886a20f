"""A host with a made-up team's triggers on it, for the page's tests and its screenshots."""

import random
import time
from contextlib import contextmanager

import httpx
from sqlalchemy import select

from pulumi_takoform.form.names import derive_name
from pulumi_takoform.form.ownership import OWNER_HEADER, Owner
from pulumi_takoform.host.store.db.schema import resources, runs, schedules, triggers, triggers_with_workers, workers
from pulumi_takoform.host.store.runs import health
from pulumi_takoform.host.store.scheduling.matches import Timing, previous_match
from tests.support.api import OWN, STANDARD, ZONED, new_key, trigger_spec
from tests.support.clocks import StillClock, at
from tests.support.hosts import host_in_thread

NOW = at("2027-01-04 12:07:20")
# Space, worker, trigger, cron, zone, usual seconds, and the last outcomes, oldest first. All before are accepted.
TRIGGERS = [
    ("prod", "billing", "charge-renewals", "0 6 * * *", "Europe/Berlin", 95, "x.........xx"),
    ("prod", "billing", "send-invoices", "30 9 * * 1-5", "America/New_York", 40, ""),
    ("prod", "search", "rebuild-index", "20 */4 * * *", None, 610, "!.....s.s...s"),
    ("prod", "api", "expire-sessions", "*/15 * * * *", None, 0.4, ""),
    ("prod", "api", "weekly-digest", "0 8 * * 1", "Europe/London", 210, "x......"),
    ("staging", "api", "reset-fixtures", "45 2 * * *", None, 12, "!"),
    *(("prod", "reports", f"export-{what}", "0 0 * * *", None, 30, "") for what in ("ledger", "orders", "refunds")),
    *(("prod", "reports", f"sync-{what}", "0 */6 * * *", None, 8, "") for what in ("crm", "stock", "warehouse")),
]
OUTAGE_SERVICE = "https://jobs.shop.example"
_JOBS = ["nightly-backup", "請求書の送付", "reconcile-marketplace-payouts-with-the-general-ledger", "expire_carts"]
_OUTCOMES = {
    ".": ("accepted", ""),
    "x": ("fault", "The payment gateway answered 502 for 14 of 1,208 renewals."),
    "!": ("failed", "No reply within 30 s."),
    "s": ("skipped", "The receiver was still busy with earlier work, and started none."),
}


class StoppedClock(StillClock):
    """The time of day stands still, so nothing falls due, while the host's loops go on."""

    monotonic = staticmethod(time.monotonic)


@contextmanager
def busy_host(database_url, service_url):
    with host_in_thread(database_url, StoppedClock(NOW)) as host:
        made, chance = {}, random.Random(1)
        for space, worker, name, cron, zone, seconds, last in TRIGGERS:
            if (space, worker) not in made:
                made[space, worker] = host.add_worker(worker, f"{service_url}/{worker}", space=space)
                rename_service(host, made[space, worker], f"https://{worker}.{space}.shop.example")
            add_owned(host, space, name, trigger_spec(made[space, worker], cron, zone), project="shop", stack=space)
            past = [(*_OUTCOMES[mark], seconds * chance.uniform(0.7, 1.25)) for mark in last.rjust(36, ".")]
            add_runs(host, space, name, past)
        pause = {"space": "prod", "name": "rebuild-index", "reason": "Moving to the new search cluster"}
        headers = {"Authorization": f"Bearer {host.add_token('on-call', 'operate')}"}
        host.http.post(f"{OWN}/pauses", json=pause, headers=headers).raise_for_status()
        yield host


def pass_time(host, seconds):
    host.clock.advance(seconds)
    host.wait_for_the_scheduler()


def rename_service(host, worker_uid, service):
    """Show a worker under an address that reads like a team's. Its calls still go to loopback."""
    with host.database.transaction() as tx:
        tx.execute(resources.update().where(resources.c.uid == worker_uid).values(service=service))


def add_outage(host, service_url, count=40, space="prod"):
    """One service whose jobs, with names as Pulumi makes them, have all failed at the same match."""
    for number in range(count):
        job = f"{_JOBS[number % len(_JOBS)]}-{number // len(_JOBS)}"
        worker = host.add_worker(f"route-{number}", f"{service_url}/{number}", space=space)
        rename_service(host, worker, OUTAGE_SERVICE)
        name = derive_name(job, "shop", space)
        add_owned(host, space, name, trigger_spec(worker, "30 4 * * *"), resource=name, program_name=job)
        detail = f"HTTP 503. The reply was: no healthy upstream for /{job}, request {number}"
        add_runs(host, space, name, [("accepted", "", 2), ("failed", detail, 1)])


def add_owned(host, space, name, spec, **owner):
    headers = new_key() | {OWNER_HEADER: Owner(id="owner", **owner).as_header()}
    host.post(ZONED if "timezone" in spec else STANDARD, name, spec, space, headers).raise_for_status()


def add_runs(host, space, name, results):
    """A run for each of the trigger's latest matches, from its outcome, detail and seconds. The oldest comes first."""
    whose = select(
        *(triggers.c[key].label(f"trigger_{key}") for key in ("id", "uid", "name")),
        *(triggers.c.space, schedules.c.worker_id, workers.c.name.label("worker_name")),
        *(schedules.c.cron, schedules.c.zone),
    )
    named = (triggers.c.space == space) & (triggers.c.name == name)
    with host.database.transaction() as tx:
        common = tx.execute(whose.select_from(triggers_with_workers).where(named)).one()._asdict()
        timing, match, rows = Timing(common.pop("cron"), common.pop("zone")), int(host.clock.now()), []
        for outcome, detail, seconds in reversed(results):
            match = previous_match(timing, match)
            times = {"scheduled_for": match, "started_at": match, "finished_at": match + seconds}
            rows.append(common | times | {"manual": False, "outcome": outcome, "detail": detail})
        added = tx.scalars(runs.insert().returning(runs.c.id), rows[::-1]).all()
        health.take_in(tx, runs.c.id.in_(added), host.clock.now())


@contextmanager
def visiting(host, token=None, then=None):
    """A client in a browser's place. It signs in at `host` if it has a token, and from there on asks `then`."""
    headers = {"Sec-Fetch-Site": "same-origin"}
    with httpx.Client(base_url=(then or host).url, headers=headers, trust_env=False, verify=False) as http:
        if token:
            assert http.post(f"{host.url}/sign-in", data={"token": token}).status_code == 303
        yield http


def sign_in(page, token):
    page.get_by_label("Token").fill(token)
    page.get_by_role("button", name="Sign in").click()
