"""A worker as it is called: each version in its spec, with the settings that go with that version."""

import json
import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from pydantic import ValidationError
from sqlalchemy import select

from pulumi_takoform.form.call_settings import CallSettings
from pulumi_takoform.form.names import DEFAULT_SPACE
from pulumi_takoform.form.problems import summary_of
from pulumi_takoform.form.specs import DEFAULT_TIMEOUT_SECONDS, WORKER_SPECS, EndpointSpec
from pulumi_takoform.host.store.db.keys import Keys, Sealed
from pulumi_takoform.host.store.db.schema import resources, worker_settings
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.workers.settings import StoredSettings
from pulumi_takoform.text import quote

_WRONG_KEY = (
    "This host's key does not decrypt the worker's secrets, so no call was made. Set TAKOFORM_SECRET_KEY, or "
    "restore the key file, as when they were stored. If that key is lost, run `pulumi up --refresh`."
)
_NEWER_SETTINGS = "A newer release gave this worker a setting that this host does not know, so no call was made."
_ROWS = select(
    resources.c.id, resources.c.space, resources.c.form, resources.c.spec, worker_settings.c.settings
).outerjoin_from(resources, worker_settings)


@dataclass(frozen=True, slots=True)
class CallTarget:
    """All that is needed to call one version of a worker."""

    url: str
    timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS
    settings: CallSettings = field(default_factory=CallSettings)
    endpoint: EndpointSpec | None = None
    """None for an HttpWorker, which is called by the cyclic trigger protocol."""
    problem: str | None = None
    """Why it must not be called."""
    space: str = DEFAULT_SPACE


@dataclass(frozen=True, slots=True)
class CallableWorker:
    targets: Sequence[CallTarget]
    weights: Sequence[int]
    sealed: Sequence[Sealed] = ()
    """Its secrets as they are stored."""
    settings: CallSettings = field(default_factory=CallSettings)
    """Those that are no secret, which all its versions share."""

    @property
    def is_endpoint(self) -> bool:
        return self.targets[0].endpoint is not None

    @property
    def timeout_seconds(self) -> float:
        return max(target.timeout_seconds for target in self.targets)

    def pick(self) -> CallTarget:
        """Choose a version by weight."""
        return self.targets[0] if len(self.targets) == 1 else random.choices(self.targets, self.weights)[0]


def load(tx: Transaction, worker_ids: Collection[int]) -> dict[int, CallableWorker]:
    """Return these workers by id, leaving out any that has been deleted."""
    key_ids = tx.keys.ids
    rows = tx.fetch_many(_ROWS.where(tx.among(resources.c.id, worker_ids)))
    return {
        worker_id: _parse(space, form, spec, settings, tx.keys, key_ids)
        for worker_id, space, form, spec, settings in rows
    }


def urls_in(spec_text: str) -> list[str]:
    """Return the URLs in the stored spec of either kind of worker, whether or not it is still valid."""
    spec = json.loads(spec_text)
    return [version["url"] for version in spec.get("versions", [spec])]


@lru_cache(maxsize=4096)
def _parse(
    space: str, form: str, spec_text: str, settings_text: str | None, keys: Keys, _key_ids: frozenset[str]
) -> CallableWorker:
    """The keys' ids are an argument only so that a key which appears later is not hidden by the cache."""
    try:
        spec, stored = WORKER_SPECS[form].model_validate_json(spec_text), StoredSettings.parse(settings_text)
    except ValidationError as error:
        problem = f"This host cannot read the stored worker, so no call was made. Deploy it again. {summary_of(error)}"
        return CallableWorker([CallTarget("", problem=problem)], [1])

    def target(url: str) -> CallTarget:
        if stored.is_from_a_newer_release:
            return CallTarget(url, problem=_NEWER_SETTINGS)
        if stored.secret_names and url not in stored.bindings:
            unbound = f"The worker's secrets were not given for {quote(url)}, so no call was made."
            return CallTarget(url, problem=f"{unbound} Change a url with `pulumi up`, which binds them to it.")
        if (settings := stored.settings_for(url, keys)) is None:
            return CallTarget(url, problem=_WRONG_KEY)
        endpoint = spec if isinstance(spec, EndpointSpec) else None
        return CallTarget(url, spec.timeout_seconds, settings, endpoint, space=space)

    targets = [target(version.url) for version in spec.versions]
    return CallableWorker(targets, [version.weight for version in spec.versions], stored.sealed, stored.without_secrets)
