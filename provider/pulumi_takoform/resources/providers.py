"""The dynamic providers, as Pulumi's engine sees them.

Every stack's state holds this module's path and these class names in a pickle. They can never move or be renamed, and
an instance must have no attributes. The work is in `dynamic`, which is imported when it is first needed.
"""

from typing import TYPE_CHECKING, Any, ClassVar

from pulumi import dynamic

from pulumi_takoform.garbage import collect_rarely

if TYPE_CHECKING:
    from pulumi_takoform.dynamic.process import Process

Props = dict[str, Any]


def _process() -> "Process":
    from pulumi_takoform.dynamic import process

    return process.current


class Provider(dynamic.ResourceProvider):
    serialize_as_secret_always = False
    _kind: ClassVar[str]
    """The name of its module in `provisioning.kinds`."""

    def configure(self, req: dynamic.ConfigureRequest) -> None:
        collect_rarely()
        _process().hosts.configure(req.config.get("takoform:endpoint"), req.config.get("takoform:token"))

    def check(self, _olds: Props, news: Props) -> dynamic.CheckResult:
        with _process().answering(self._kind) as edge:
            return edge.check(_olds, news)

    def problems_without_a_host(self, news: Props) -> list[str]:
        """List what `check` would refuse in the arguments themselves. A program under mocks calls this itself."""
        with _process().answering(self._kind) as edge:
            return edge.problems_without_a_host(news)

    def diff(self, _id: str, _olds: Props, _news: Props) -> dynamic.DiffResult:
        with _process().answering(self._kind, _olds) as edge:
            return edge.diff(_olds, _news)

    def create(self, props: Props) -> dynamic.CreateResult:
        with _process().answering(self._kind) as edge:
            return edge.create(props)

    def read(self, id_: str, props: Props) -> dynamic.ReadResult:
        with _process().answering(self._kind, props) as edge:
            return edge.read(id_, props)

    def update(self, _id: str, _olds: Props, _news: Props) -> dynamic.UpdateResult:
        with _process().answering(self._kind, _olds) as edge:
            return edge.update(_olds, _news)

    def delete(self, _id: str, _props: Props) -> None:
        with _process().answering(self._kind, _props) as edge:
            edge.delete(_props)


class TriggerProvider(Provider):
    _kind = "trigger"


class WorkerProvider(Provider):
    _kind = "worker"


class EndpointProvider(Provider):
    _kind = "endpoint"


class TimezoneScheduleProvider(Provider):
    _kind = "timezone_schedule"
