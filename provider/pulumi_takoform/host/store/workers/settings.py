"""A worker's secrets and retries, as they are stored. They are no part of the worker's Form."""

import json
from collections.abc import Sequence
from typing import NamedTuple, Self

from pydantic import BaseModel
from sqlalchemy import select

from pulumi_takoform.form.call_secrets import CallSecrets
from pulumi_takoform.host.store.db.keys import Keys, Sealed
from pulumi_takoform.host.store.db.schema import worker_settings
from pulumi_takoform.host.store.db.transaction import Transaction


class Binding(NamedTuple):
    """Secrets, and the one URL that they may be sent to. The two are sealed together."""

    url: str
    secrets: CallSecrets

    def seal(self, keys: Keys) -> Sealed:
        secrets = self.secrets
        return keys.seal(json.dumps([self.url, secrets.token, secrets.headers, secrets.query, secrets.body]).encode())

    @classmethod
    def open(cls, sealed: Sealed, keys: Keys) -> Self | None:
        """Decrypt a binding. None if no key fits."""
        if (plain := keys.open(sealed)) is None:
            return None
        url, *secrets = json.loads(plain)
        return cls(url, CallSecrets(*secrets))


class StoredSettings(BaseModel):
    """What was last put, and the earlier bindings of URLs that are still in the worker's spec."""

    revision: str | None = None
    """Random, and new at each put. By it a client can tell whether these are the values that it sent."""
    urls: list[str] = []
    token: bool = False
    headers: list[str] = []
    query: bool = False
    body: bool = False
    retry_statuses: list[int] | None = None
    retry_for: int = 0
    bindings: dict[str, Sealed] = {}
    """For each URL, its sealed Binding; empty if no secret goes there."""

    @classmethod
    def parse(cls, settings: str | None) -> Self:
        return cls.model_validate_json(settings) if settings else cls()

    @property
    def has_secrets(self) -> bool:
        return self.token or bool(self.headers) or self.query or self.body

    @property
    def sealed(self) -> list[Sealed]:
        return [sealed for sealed in self.bindings.values() if sealed]

    def secrets_for(self, url: str, keys: Keys) -> CallSecrets | None:
        """Return the secrets to send to `url`. None if no key opens them, or they were sealed for another URL."""
        if not self.bindings.get(url):
            return CallSecrets()
        binding = Binding.open(self.bindings[url], keys)
        return binding.secrets if binding and binding.url == url else None


def load(tx: Transaction, worker_id: int, *, lock: bool = False) -> StoredSettings:
    query = select(worker_settings.c.settings).where(worker_settings.c.worker_id == worker_id)
    return StoredSettings.parse(tx.scalar(query.with_for_update() if lock else query))


def save(tx: Transaction, worker_id: int, stored: StoredSettings) -> None:
    values = {"settings": stored.model_dump_json()}
    insert = tx.insert(worker_settings).values(worker_id=worker_id, **values)
    tx.execute(insert.on_conflict_do_update(index_elements=["worker_id"], set_=values))


def under_other_keys(tx: Transaction, *, exactly: bool) -> list[int]:
    """Return the workers with a secret that lacks one of this host's keys or, with `exactly`, is under another too."""
    return [
        worker_id
        for worker_id, settings in tx.execute(select(worker_settings))
        if any(tx.keys.differ_from(sealed, exactly=exactly) for sealed in StoredSettings.parse(settings).sealed)
    ]


def seal_again(tx: Transaction, worker_ids: Sequence[int], *, exactly: bool) -> int:
    """Put these workers' secrets under all this host's keys. Returns how many have one that it cannot open."""
    unopened = set()
    for worker_id in sorted(worker_ids):
        stored = load(tx, worker_id, lock=True)
        before = dict(stored.bindings)
        for url, sealed in before.items():
            if again := tx.keys.seal_again(sealed, exactly=exactly):
                stored.bindings[url] = again
            elif sealed:
                unopened.add(worker_id)
        if stored.bindings != before:
            save(tx, worker_id, stored)
    return len(unopened)
