"""A worker as it is called: its spec and its settings together."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from pydantic import ValidationError
from sqlalchemy import Connection

from pulumi_takoform.form.call_secrets import CallSecrets
from pulumi_takoform.form.problems import summary_of
from pulumi_takoform.form.specs import DEFAULT_TIMEOUT_SECONDS, WorkerSpec
from pulumi_takoform.host.store import worker_settings
from pulumi_takoform.host.store.keys import Keys, Sealed
from pulumi_takoform.host.store.tables import resources
from pulumi_takoform.text import quote

WRONG_KEY = (
    "This host's key does not decrypt the worker's token and headers, so no call was made. Set TAKOFORM_SECRET_KEY, or "
    "restore the key file, as when they were stored. If that key is lost, run `pulumi up --refresh`."
)
_ROWS = worker_settings.WITH_SETTINGS.with_only_columns(
    resources.c.id, resources.c.spec, worker_settings.table.c.settings
)


@dataclass(frozen=True, slots=True)
class Target:
    """One version of a worker."""

    url: str
    timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS
    secrets: CallSecrets = field(default_factory=CallSecrets)
    retry_statuses: Sequence[int] = ()
    problem: str | None = None
    """Why it must not be called."""


@dataclass(frozen=True, slots=True)
class Worker:
    targets: Sequence[Target]
    weights: Sequence[int]
    sealed: Sequence[Sealed] = ()
    """Its secrets as they are stored."""

    def pick(self) -> Target:
        return self.targets[0] if len(self.targets) == 1 else random.choices(self.targets, self.weights)[0]


def load(connection: Connection, ids: Sequence[int]) -> dict[int, Worker]:
    keys = Keys.of(connection)
    key_ids = keys.ids
    rows = connection.execute(_ROWS.where(resources.c.id.in_(ids)))
    return {worker_id: _worker(spec, settings, keys, key_ids) for worker_id, spec, settings in rows}


@lru_cache(maxsize=4096)
def _worker(spec_text: str, settings: str | None, keys: Keys, _key_ids: frozenset[str]) -> Worker:
    try:
        spec, stored = WorkerSpec.model_validate_json(spec_text), worker_settings.Stored.parse(settings)
    except ValidationError as error:
        problem = f"This host cannot read the stored worker, so no call was made. Deploy it again. {summary_of(error)}"
        return Worker([Target("", problem=problem)], [1])

    def target(url: str) -> Target:
        if (stored.token or stored.headers) and url not in stored.bindings:
            unbound = f"The worker's token and headers were not given for {quote(url)}, so no call was made."
            return Target(url, problem=f"{unbound} Change a url with `pulumi up`, which binds them to it.")
        if (secrets := stored.secrets_for(url, keys)) is None:
            return Target(url, problem=WRONG_KEY)
        return Target(url, spec.timeout_seconds, secrets, stored.retry_statuses)

    targets = [target(version.url) for version in spec.versions]
    return Worker(targets, [version.weight for version in spec.versions], stored.sealed)
