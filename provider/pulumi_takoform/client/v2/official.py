"""The official Forms on an outside v2 host, where a worker's handlers are found through its deployment."""

from pulumi_takoform.client.errors import UncertainError
from pulumi_takoform.client.port import WorkerFacts
from pulumi_takoform.client.replies import ReplyModel, parse_part
from pulumi_takoform.client.v2.api import Record, Reference
from pulumi_takoform.client.v2.directory import Directory
from pulumi_takoform.form.gate import Versions
from pulumi_takoform.form.specs import Identifier
from pulumi_takoform.text import quote

_FORMS = "https://edge.forms.takoform.com/forms"
OFFICIAL_TRIGGER_FORM = f"{_FORMS}/WorkerCronTrigger/0.3.0/"
OFFICIAL_WORKER_FORM = f"{_FORMS}/ModuleWorker/0.3.0/"
_ANY_DEPLOYMENT_FORM = f"{_FORMS}/WorkerDeployment/"

FORBIDDEN_ADVICE = (
    "The token must have a right to the space. On Takoserver, the space (takoform:space, TAKOFORM_SPACE) is your "
    'organization\'s id, not "default", and the token is an API key of that organization with the scope '
    "resources:write."
)
_APPLY_AGAIN = "Apply the worker again, and retry when it is ready."


class _WorkerObserved(ReplyModel):
    active_deployment_uid: Identifier | None = None


class _WeightedVersion(ReplyModel):
    worker_version: Reference


class _DeploymentTarget(ReplyModel):
    worker: Reference


class _DeploymentSpec(_DeploymentTarget):
    versions: list[_WeightedVersion]


class _VersionSpec(ReplyModel):
    handlers: list[str] = []  # noqa: RUF012 (pydantic copies a default)


def worker_facts(directory: Directory, worker: Record, *, cached: bool) -> WorkerFacts:
    """Read the handlers of each version in a worker's active deployment.

    Takoserver updates what a worker observes only when that worker is applied. After its deployment is made, or made
    anew, the worker names no deployment or a deleted one. It then counts as not ready, and the handlers are read from
    every deployment that names it.
    """
    active_uid = parse_part(_WorkerObserved, worker.observed).active_deployment_uid
    active = directory.get(worker.space, active_uid, cached=cached) if active_uid else None
    if active is None:
        deployments = [record for record in directory.records(worker.space, cached=cached) if _deploys(record, worker)]
        versions = [version for record in deployments for version in _versions(directory, record, cached=cached)]
        return WorkerFacts(worker.uid, _handlers(versions), _APPLY_AGAIN)
    if _worker_uid(active) != worker.uid:
        raise UncertainError(f"The active deployment of worker {quote(worker.name)} is another worker's.")
    versions = _versions(directory, active, cached=cached)
    return WorkerFacts(worker.uid, _handlers(versions), _not_ready(worker, active, versions))


def _not_ready(worker: Record, deployment: Record, versions: list[Record]) -> str | None:
    """Say what must happen before Takoserver can finish a trigger's change. None if nothing must."""
    for record in (*versions, deployment, worker):
        if record.phase != "idle" or record.observed_generation != record.generation:
            return f"The last change of {quote(record.name)} has failed or is under way. Retry once it has succeeded."
    if not (deployment.observed.get("ready") is True and deployment.observed.get("active") is True):
        return f"Its deployment {quote(deployment.name)} is not yet ready and active. Retry when it is."
    return None if worker.observed.get("ready") is True else _APPLY_AGAIN


def _deploys(record: Record, worker: Record) -> bool:
    is_deployment = record.form.startswith(_ANY_DEPLOYMENT_FORM) and record.phase != "deleting"
    return is_deployment and _worker_uid(record) == worker.uid


def _worker_uid(deployment: Record) -> str:
    return parse_part(_DeploymentTarget, deployment.spec).worker.resource_uid


def _versions(directory: Directory, deployment: Record, *, cached: bool) -> list[Record]:
    uids = [share.worker_version.resource_uid for share in parse_part(_DeploymentSpec, deployment.spec).versions]
    return [directory.require(deployment.space, uid, cached=cached) for uid in uids]


def _handlers(versions: list[Record]) -> Versions:
    return [(version.name, parse_part(_VersionSpec, version.spec).handlers) for version in versions]
