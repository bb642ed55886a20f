"""A worker's call settings, as they are stored: an outline in the clear, and the secrets sealed for each URL."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict
from sqlalchemy import select

from pulumi_takoform.form.call_settings import SECRETS, SETTINGS, CallSettings
from pulumi_takoform.host.store.db.keys import Keys, Sealed
from pulumi_takoform.host.store.db.schema import worker_settings
from pulumi_takoform.host.store.db.transaction import Transaction

_SEALED_AS_A_LIST = ("url", "token", "headers", "query", "body")
"""Release 0.3.0 sealed a list of these values, and 0.2.0 one of the first three. A migration has no key to open it."""


class Binding(NamedTuple):
    """Secret settings by name, and the one URL that they may be sent to. The two are sealed together."""

    url: str
    secret_values: dict[str, Any]

    def seal(self, keys: Keys) -> Sealed:
        return keys.seal(json.dumps({"url": self.url} | self.secret_values, default=asdict).encode())

    @classmethod
    def open(cls, sealed: Sealed, keys: Keys) -> Self | None:
        """Decrypt a binding. None if no key fits."""
        if (plain := keys.open(sealed)) is None:
            return None
        values = json.loads(plain)
        if isinstance(values, list):
            values = dict(zip(_SEALED_AS_A_LIST, values, strict=False))
        return cls(values["url"], {name: SECRETS[name].load(values[name]) for name in SECRETS if name in values})


class StoredSettings(BaseModel):
    """What was last put, and the earlier bindings of URLs that are still in the worker's spec.

    Its other keys are those of `CallSettings.outline`.
    """

    model_config = ConfigDict(extra="allow")

    revision: str | None = None
    """Random, and new at each put. By it a client can tell whether these are the values that it sent."""
    urls: list[str] = []
    bindings: dict[str, Sealed] = {}
    """For each URL, its sealed Binding; empty if no secret goes there."""

    @classmethod
    def parse(cls, settings: str | None) -> Self:
        return cls.model_validate_json(settings) if settings else cls()

    @property
    def outline(self) -> dict[str, Any]:
        """A setting that is newer than this row has its default. Earlier releases did not sort the headers' names."""
        stored = self.model_extra or {}
        outline = {name: stored.get(name, default) for name, default in CallSettings().outline.items()}
        return outline | {"headers": sorted(outline["headers"])}

    @property
    def is_from_a_newer_release(self) -> bool:
        """Whether it has a setting that this release does not know, and so could not honour."""
        return any(value for name, value in (self.model_extra or {}).items() if name not in SETTINGS)

    @property
    def secret_names(self) -> list[str]:
        return [name for name, outline in self.outline.items() if outline and name in SECRETS]

    @property
    def without_secrets(self) -> CallSettings:
        return CallSettings(**{name: value for name, value in self.outline.items() if name not in SECRETS})

    @property
    def sealed(self) -> list[Sealed]:
        return [sealed for sealed in self.bindings.values() if sealed]

    def settings_for(self, url: str, keys: Keys) -> CallSettings | None:
        """Return the settings of a call to `url`. None if no key opens its secrets, or they were sealed for another."""
        if not self.bindings.get(url):
            return self.without_secrets
        binding = Binding.open(self.bindings[url], keys)
        return replace(self.without_secrets, **binding.secret_values) if binding and binding.url == url else None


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
