"""Put and show a worker's settings, as a client does."""

import uuid
from collections.abc import Collection
from typing import Any

from sqlalchemy import Row, select

from pulumi_takoform.form.call_settings import SETTINGS, CallSettings
from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.form.settings_routes import ShownSettings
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


def form_and_space_of(tx: Transaction, uid: str) -> tuple[str, str]:
    worker = _find_worker(tx, uid)
    return worker.form, worker.space


def put(tx: Transaction, uid: str, owner: Owner | None, urls: list[str], new: CallSettings, asked_by: str) -> str:
    """Store a worker's settings, with its secrets bound to `urls`, and return their revision."""
    worker = _find_worker(tx, uid, lock=True)
    owners.require_owner(worker, owner)
    in_spec = set(versions.urls_in(worker.spec))
    before = settings.load(tx, worker.id, lock=True)
    # Until the spec changes, a URL in it that is not among `urls` is called as it was: with its secrets, or with none.
    bindings: dict[str, Sealed] = {} if before.secret_names else {url: {} for url in in_spec}
    bindings |= {url: sealed for url, sealed in before.bindings.items() if url in in_spec}
    bindings |= {url: Binding(url, new.secret_values).seal(tx.keys) if new.has_secrets else {} for url in urls}
    revision = uuid.uuid4().hex
    stored = StoredSettings(revision=revision, urls=urls, bindings=bindings, **new.outline)
    settings.save(tx, worker.id, stored)
    old = before.settings_for(before.urls[0], tx.keys) if before.urls else None
    changed = [name for name, value in old.secret_values.items() if value != getattr(new, name)] if old else []
    fields = _in_words(before), _in_words(stored, changed)
    change_log.record(tx, asked_by, "edited", Subject(worker.space, worker.name), *fields)
    return revision


def show(tx: Transaction, uid: str) -> ShownSettings:
    """Return the settings without their secrets.

    A URL whose secrets this host cannot open is left out, so that the next deployment puts them again.
    """
    stored = settings.load(tx, _find_worker(tx, uid).id)
    urls = [url for url in stored.bindings if stored.settings_for(url, tx.keys) is not None]
    return ShownSettings.of(stored.outline, revision=stored.revision, urls=urls)


def unbind_dropped_urls(tx: Transaction, worker_id: int, in_spec: set[str]) -> None:
    """Delete the secrets of URLs that have left a worker's spec, and are not among those last put."""
    stored = settings.load(tx, worker_id, lock=True)
    if dropped := stored.bindings.keys() - in_spec - set(stored.urls):
        stored.bindings = {url: sealed for url, sealed in stored.bindings.items() if url not in dropped}
        settings.save(tx, worker_id, stored)


def _in_words(stored: StoredSettings, changed_secrets: Collection[str] = ()) -> Fields:
    """Describe settings for the record of changes. Of a secret it says only that it is set, or has changed."""
    fields = {name: SETTINGS[name].words(value) for name, value in stored.without_secrets.those_set.items()}
    for name in stored.secret_names:
        noun = outline if isinstance(outline := stored.outline[name], str) else "secret"  # `auth` shows its class.
        fields[name] = f"[another {noun}]" if name in changed_secrets else f"[{noun}]"
    return fields


def _find_worker(tx: Transaction, uid: str, *, lock: bool = False) -> Row[Any]:
    query = select(resources).where(resources.c.uid == uid, resources.c.form.in_(WORKER_SPECS))
    if (found := tx.execute(query.with_for_update() if lock else query).first()) is None:
        raise not_found("There is no such worker.")
    return found
