"""A worker's token, headers and retried statuses. They are this host's own state, and no part of the worker's Form."""

import json
import uuid
from collections.abc import Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel
from sqlalchemy import BigInteger, Column, Connection, ForeignKey, Integer, Row, Table, Text, select, update

from pulumi_takoform.form.call_secrets import CallSecrets
from pulumi_takoform.form.ownership import Owner
from pulumi_takoform.form.specs import WORKER_FORM
from pulumi_takoform.host.errors import not_found
from pulumi_takoform.host.store import backends, owners
from pulumi_takoform.host.store.keys import Keys, Sealed
from pulumi_takoform.host.store.operations import Intent
from pulumi_takoform.host.store.tables import metadata, resources

table = Table(
    "worker_settings",
    metadata,
    Column(
        "worker_id",
        BigInteger().with_variant(Integer(), "sqlite"),
        ForeignKey("resources.id", ondelete="CASCADE"),
        primary_key=True,
        autoincrement=False,
    ),
    Column("settings", Text, nullable=False),  # Stored, as JSON.
)
WITH_SETTINGS = select(resources, table.c.settings).outerjoin_from(resources, table)


class Binding(NamedTuple):
    """Secrets, and the one URL that they may be sent to."""

    url: str
    secrets: CallSecrets


def open_binding(sealed: Sealed, keys: Keys) -> Binding | None:
    """None if no key opens it."""
    if (plain := keys.open(sealed)) is None:
        return None
    url, token, headers = json.loads(plain)
    return Binding(url, CallSecrets(token, headers))


class Stored(BaseModel):
    """What was last put, and the earlier bindings of URLs that are still in the worker's spec."""

    revision: str | None = None
    """Random, and new at each put. By it a client can tell whether these are the values that it sent."""
    urls: list[str] = []
    token: bool = False
    headers: list[str] = []
    retry_statuses: list[int] = []
    bindings: dict[str, Sealed] = {}
    """For each URL, the secrets that go there; empty if there are none."""

    @classmethod
    def parse(cls, settings: str | None) -> "Stored":
        return cls.model_validate_json(settings) if settings else cls()

    def secrets_for(self, url: str, keys: Keys) -> CallSecrets | None:
        """None if no key opens them, or they were sealed for another URL."""
        if not self.bindings.get(url):
            return CallSecrets()
        binding = open_binding(self.bindings[url], keys)
        return binding.secrets if binding and binding.url == url else None

    @property
    def sealed(self) -> list[Sealed]:
        return [sealed for sealed in self.bindings.values() if sealed]


def put(
    connection: Connection,
    uid: str,
    owner: Owner | None,
    urls: list[str],
    secrets: CallSecrets,
    retry_statuses: list[int],
) -> str:
    """Store a worker's settings, and return their revision."""
    worker = _worker(connection, uid, lock=True)
    owners.refuse_a_stranger(worker, Intent("", "", "update", uid, worker.generation, owner))
    in_spec = {version["url"] for version in json.loads(worker.spec)["versions"]}
    before = _locked(connection, worker.id)
    # Until the spec changes, a URL in it that is not among `urls` is called as it was: with its secrets, or with none.
    bindings: dict[str, Sealed] = {} if before.token or before.headers else {url: {} for url in in_spec}
    bindings |= {url: sealed for url, sealed in before.bindings.items() if url in in_spec}
    for url in urls:
        plain = json.dumps([url, secrets.token, secrets.headers]).encode()
        bindings[url] = Keys.of(connection).seal(plain) if secrets else {}
    names = {"token": bool(secrets.token), "headers": list(secrets.headers)}
    revision = uuid.uuid4().hex
    settings = Stored(
        revision=revision, urls=urls, retry_statuses=retry_statuses, bindings=bindings, **names
    ).model_dump_json()
    row = backends.insert(connection, table).values(worker_id=worker.id, settings=settings)
    connection.execute(row.on_conflict_do_update(index_elements=["worker_id"], set_={"settings": settings}))
    return revision


def shown(connection: Connection, uid: str) -> dict[str, Any]:
    """A URL whose secrets this host cannot open is not bound, so that a deployment puts them again."""
    stored = Stored.parse(_worker(connection, uid).settings)
    urls = [url for url in stored.bindings if stored.secrets_for(url, Keys.of(connection)) is not None]
    return {
        "revision": stored.revision,
        "urls": urls,
        "token": stored.token,
        "headers": stored.headers,
        "retryStatuses": stored.retry_statuses,
    }


def forget_unused(connection: Connection, worker_id: int, urls: Sequence[str]) -> None:
    """The worker's spec now has these URLs."""
    stored = _locked(connection, worker_id)
    if unused := stored.bindings.keys() - {*urls, *stored.urls}:
        stored.bindings = {url: sealed for url, sealed in stored.bindings.items() if url not in unused}
        _save(connection, worker_id, stored)


def sealed_secrets(connection: Connection, worker_id: int) -> list[Sealed]:
    return Stored.parse(connection.scalar(select(table.c.settings).where(table.c.worker_id == worker_id))).sealed


def under_other_keys(connection: Connection, *, exactly: bool) -> list[int]:
    """The workers with a secret that lacks one of this host's keys; or, if `exactly`, is under another one too."""
    keys = Keys.of(connection)
    return [
        worker_id
        for worker_id, settings in connection.execute(select(table))
        if any(keys.differ_from(sealed, exactly=exactly) for sealed in Stored.parse(settings).sealed)
    ]


def seal_again(connection: Connection, worker_ids: Sequence[int], *, exactly: bool) -> int:
    """Put these workers' secrets under all this host's keys. Returns how many have one that it cannot open."""
    keys, unopened = Keys.of(connection), set()
    for worker_id in sorted(worker_ids):
        stored = _locked(connection, worker_id)
        before = dict(stored.bindings)
        for url, sealed in before.items():
            if again := keys.seal_again(sealed, exactly=exactly):
                stored.bindings[url] = again
            elif sealed:
                unopened.add(worker_id)
        if stored.bindings != before:
            _save(connection, worker_id, stored)
    return len(unopened)


def _worker(connection: Connection, uid: str, *, lock: bool = False) -> Row[Any]:
    wanted = WITH_SETTINGS.where(resources.c.uid == uid, resources.c.form == WORKER_FORM)
    if (found := connection.execute(wanted.with_for_update(of=resources) if lock else wanted).first()) is None:
        raise not_found("There is no such worker.")
    return found


def _locked(connection: Connection, worker_id: int) -> Stored:
    settings = select(table.c.settings).where(table.c.worker_id == worker_id)
    return Stored.parse(connection.scalar(settings.with_for_update()))


def _save(connection: Connection, worker_id: int, stored: Stored) -> None:
    connection.execute(update(table).where(table.c.worker_id == worker_id).values(settings=stored.model_dump_json()))
