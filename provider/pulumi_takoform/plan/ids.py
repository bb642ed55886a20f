"""A finding's id: its rule, the name in the program, and a digest of the change.

Teams keep ids in files, so the digest takes in nothing that depends on the machine, the day, a finding's words or the
options of the preview. It never takes in a query's or a body's text, which could be guessed from it.
"""

import json
import re
from collections.abc import Iterable

from pulumi_takoform.digests import digest
from pulumi_takoform.plan.steps import Planned, PlannedTrigger
from pulumi_takoform.plan.trigger_inputs import TriggerInputs
from pulumi_takoform.plan.worker_inputs import WorkerInputs
from pulumi_takoform.state.urns import program_name

_DIGEST_LENGTH = 8
_MAX_NAME_LENGTH = 64
ID_PATTERN = rf"[a-z][a-z-]*:[^\s:]*:[0-9a-f]{{{_DIGEST_LENGTH}}}"


def finding_id(rule: str, urn: str | None, aspect: str, change: str) -> str:
    """Make an id with no white space in it. The digest tells apart two names that are spelt alike here."""
    name = re.sub(r"[^\w./-]+", "-", program_name(urn) if urn else "")[:_MAX_NAME_LENGTH].strip("-")
    return f"{rule}:{name}:{digest(json.dumps([rule, urn, aspect, change]))[:_DIGEST_LENGTH]}"


def change_digest(resources: Iterable[Planned]) -> str:
    """Digest what the plan does to some resources."""
    return digest(json.dumps([_change(resource) for resource in sorted(resources, key=lambda resource: resource.urn)]))


def _change(resource: Planned) -> list[object]:
    """The mark is in it so that an id is spent once its change is deployed, even if the values are secret."""
    step = [resource.urn, resource.action, resource.stored.change_mark]
    if isinstance(resource, PlannedTrigger):
        return [*step, *map(_trigger_side, (resource.before, resource.after, resource.adopted))]
    return [*step, *map(_worker_side, (resource.before, resource.after))]


def _trigger_side(side: TriggerInputs | None) -> object:
    return side and [side.cron, side.grammar, side.timezone, side.paused, side.worker, side.space, side.name]


def _worker_side(side: WorkerInputs | None) -> object:
    if side is None:
        return None
    target, secrets, query_names, header_names = side.request
    urls = sorted(url or "" for url in target.urls)
    return [side.space, side.name, urls, target.method, sorted(secrets), query_names, header_names]
