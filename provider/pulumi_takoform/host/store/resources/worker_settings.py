"""Put and show a worker's settings, as a client does."""

import uuid
from typing import Any, NamedTuple

from sqlalchemy import Row, select

from pulumi_takoform.form.call_secrets import CallSecrets
from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.form.specs import WORKER_SPECS
from pulumi_takoform.host.errors import not_found
from pulumi_takoform.host.store import change_log
from pulumi_takoform.host.store.change_log import Fields, Subject
from pulumi_takoform.host.store.db.keys import Sealed
from pulumi_takoform.host.store.db.schema import resources
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.resources import owners
from pulumi_takoform.host.store.workers import settings, versions
from pulumi_takoform.host.store.workers.settings import Binding, StoredSettings
from pulumi_takoform.text import duration


class NewSettings(NamedTuple):
    urls: list[str]
    secrets: CallSecrets
    retry_statuses: list[int] | None
    retry_for: int


def form_of(tx: Transaction, uid: str) -> str:
    return str(_find_worker(tx, uid).form)


def put(tx: Transaction, uid: str, owner: Owner | None, new: NewSettings, asked_by: str) -> str:
    """Store a worker's settings, with its secrets bound to their `urls`, and return their revision."""
    urls, secrets, retry_statuses, retry_for = new
    worker = _find_worker(tx, uid, lock=True)
    owners.require_owner(worker, owner)
    in_spec = set(versions.urls_in(worker.spec))
    before = settings.load(tx, worker.id, lock=True)
    # Until the spec changes, a URL in it that is not among `urls` is called as it was: with its secrets, or with none.
    bindings: dict[str, Sealed] = {} if before.has_secrets else {url: {} for url in in_spec}
    bindings |= {url: sealed for url, sealed in before.bindings.items() if url in in_spec}
    bindings |= {url: Binding(url, secrets).seal(tx.keys) if secrets else {} for url in urls}
    revision = uuid.uuid4().hex
    stored = StoredSettings(
        revision=revision,
        urls=urls,
        token=bool(secrets.token),
        headers=list(secrets.headers),
        query=bool(secrets.query),
        body=bool(secrets.body),
        retry_statuses=retry_statuses,
        retry_for=retry_for,
        bindings=bindings,
    )
    settings.save(tx, worker.id, stored)
    old_secrets = before.secrets_for(before.urls[0], tx.keys) if before.urls else None
    fields = _in_words(before, old_secrets, old_secrets), _in_words(stored, secrets, old_secrets)
    change_log.record(tx, asked_by, "edited", Subject(worker.space, worker.name), *fields)
    return revision


def show(tx: Transaction, uid: str) -> dict[str, Any]:
    """Return the settings without their secrets.

    A URL whose secrets this host cannot open is left out, so that the next deployment puts them again.
    """
    stored = settings.load(tx, _find_worker(tx, uid).id)
    return {
        "revision": stored.revision,
        "urls": [url for url in stored.bindings if stored.secrets_for(url, tx.keys) is not None],
        "token": stored.token,
        "headers": stored.headers,
        "query": stored.query,
        "body": stored.body,
        "retryStatuses": stored.retry_statuses,
        "retryFor": stored.retry_for,
    }


def unbind_dropped_urls(tx: Transaction, worker_id: int, in_spec: set[str]) -> None:
    """Delete the secrets of URLs that have left a worker's spec, and are not among those last put."""
    stored = settings.load(tx, worker_id, lock=True)
    if dropped := stored.bindings.keys() - in_spec - set(stored.urls):
        stored.bindings = {url: sealed for url, sealed in stored.bindings.items() if url not in dropped}
        settings.save(tx, worker_id, stored)


def _in_words(stored: StoredSettings, secrets: CallSecrets | None, earlier: CallSecrets | None) -> Fields:
    """Describe settings for the record of changes. Of a secret it says only whether it differs from `earlier`."""
    fields = {
        "retry_statuses": ", ".join(map(str, stored.retry_statuses or ())) or None,
        "retry_for": duration(stored.retry_for) if stored.retry_for else None,
    }
    for name in ("token", "headers", "query", "body"):
        if getattr(stored, name):
            was_set = bool(getattr(earlier, name, None))
            is_new = was_set and getattr(secrets, name, None) != getattr(earlier, name)
            fields[name] = "[another secret]" if is_new else "[secret]"
    return fields


def _find_worker(tx: Transaction, uid: str, *, lock: bool = False) -> Row[Any]:
    query = select(resources).where(resources.c.uid == uid, resources.c.form.in_(WORKER_SPECS))
    if (found := tx.execute(query.with_for_update() if lock else query).first()) is None:
        raise not_found("There is no such worker.")
    return found
