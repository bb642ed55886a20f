"""The dynamic providers, as Pulumi's engine sees them.

Every stack's state holds this module's path and these class names in a pickle. They can never move or be renamed, and
an instance must have no attributes. The work is in `dynamic`, which is imported when it is first needed.
"""

from typing import TYPE_CHECKING, Any, ClassVar

from pulumi import dynamic

from pulumi_takoform.tuning import tune_own_process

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
        """Only the provider's own process gets this call, and never a program's."""
        tune_own_process()
        _process().configure(req.config.get("takoform:endpoint"), req.config.get("takoform:token"))

    def check(self, _olds: Props, news: Props) -> dynamic.CheckResult:
        with _process().handling_call(self._kind) as adapter:
            return adapter.check(_olds, news)

    def problems_without_a_host(self, news: Props) -> list[str]:
        """List what `check` would refuse in the arguments themselves. A program under mocks calls this itself."""
        with _process().handling_call(self._kind) as adapter:
            return adapter.problems_without_a_host(news)

    def diff(self, _id: str, _olds: Props, _news: Props) -> dynamic.DiffResult:
        with _process().handling_call(self._kind, _olds) as adapter:
            return adapter.diff(_olds, _news)

    def create(self, props: Props) -> dynamic.CreateResult:
        with _process().handling_call(self._kind) as adapter:
            return adapter.create(props)

    def read(self, id_: str, props: Props) -> dynamic.ReadResult:
        with _process().handling_call(self._kind, props) as adapter:
            return adapter.read(id_, props)

    def update(self, _id: str, _olds: Props, _news: Props) -> dynamic.UpdateResult:
        with _process().handling_call(self._kind, _olds) as adapter:
            return adapter.update(_olds, _news)

    def delete(self, _id: str, _props: Props) -> None:
        with _process().handling_call(self._kind, _props) as adapter:
            adapter.delete(_props)


class TriggerProvider(Provider):
    _kind = "trigger"


class WorkerProvider(Provider):
    _kind = "worker"


class EndpointProvider(Provider):
    _kind = "endpoint"


class TimezoneScheduleProvider(Provider):
    _kind = "timezone_schedule"
