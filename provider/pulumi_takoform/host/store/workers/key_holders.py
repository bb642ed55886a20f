"""Compare which workers' secrets this replica can read with which the other replicas can."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from sqlalchemy import select

from pulumi_takoform.host.store.db.schema import worker_settings
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.workers.settings import StoredSettings


class KeyShortfall(NamedTuple):
    worker_ids: frozenset[int] = frozenset()
    """The workers whose secrets this replica cannot read, and another can. Their runs are left to that one."""
    has_wrong_key: bool = False
    """Another replica can read more workers' secrets than this one. That is never true of all replicas at once."""


def shortfall(tx: Transaction, others_key_ids: Iterable[Collection[str]]) -> KeyShortfall:
    """Compare this replica's keys with each other replica's. No secret is looked at unless one has a key we lack."""
    ours = tx.keys.ids
    if not (with_other_keys := {frozenset(ids) for ids in others_key_ids if not ours.issuperset(ids)}):
        return KeyShortfall()
    sealed = {key: StoredSettings.parse(settings).sealed for key, settings in tx.fetch_many(select(worker_settings))}

    def readable_with(key_ids: frozenset[str]) -> set[int]:
        return {key for key, secrets in sealed.items() if all(key_ids.intersection(secret) for secret in secrets)}

    we_read, others_read = readable_with(ours), list(map(readable_with, with_other_keys))
    return KeyShortfall(frozenset[int]().union(*others_read) - we_read, len(we_read) < max(map(len, others_read)))
