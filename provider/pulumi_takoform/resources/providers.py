"""The dynamic providers, as Pulumi's engine sees them.

Every stack's state holds this module's path and these class names in a pickle. They can never move or be renamed, and
an instance must have no attributes. The work is in the life cycles, which only the provider's process imports.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from pulumi import dynamic

from pulumi_takoform.client.errors import TakoformError

if TYPE_CHECKING:
    from pulumi_takoform.resources.lifecycle import Lifecycle

Props = dict[str, Any]


@contextmanager
def _without_traceback() -> Iterator[None]:
    """The SDK shows users `traceback.format_exc()`, and this limit is the only way to leave just the message.

    It stays set, but the deployment ends at this error.
    """
    try:
        yield
    except TakoformError as error:
        if "pulumi.dynamic.__main__" in getattr(sys.modules["__main__"].__spec__, "name", ""):
            sys.tracebacklimit = 0
        raise error from None


class _Provider(dynamic.ResourceProvider):
    serialize_as_secret_always = False

    def _lifecycle(self) -> "Lifecycle[Any]":
        raise NotImplementedError

    def configure(self, req: dynamic.ConfigureRequest) -> None:
        self._lifecycle().hosts.configure(req.config.get("takoform:endpoint"), req.config.get("takoform:token"))

    def check(self, _olds: Props, news: Props) -> dynamic.CheckResult:
        inputs, problems = self._lifecycle().check(_olds, news)
        # With a property's name, the engine would also print its raw value. Each message names its own field.
        return dynamic.CheckResult(inputs, [dynamic.CheckFailure("", problem) for problem in problems])

    def diff(self, _id: str, _olds: Props, _news: Props) -> dynamic.DiffResult:
        with _without_traceback():
            changes, replaces = self._lifecycle().diff(_olds, _news)
        return dynamic.DiffResult(changes=changes, replaces=replaces, delete_before_replace=True)

    def create(self, props: Props) -> dynamic.CreateResult:
        with _without_traceback():
            outputs = self._lifecycle().create(props)
        return dynamic.CreateResult(outputs["uid"], outputs)

    def read(self, id_: str, props: Props) -> dynamic.ReadResult:
        lifecycle = self._lifecycle()
        with _without_traceback():
            outputs = lifecycle.read(props) if "uid" in props else lifecycle.look_up(id_, props)
        if outputs is None:
            return dynamic.ReadResult("", {})
        return dynamic.ReadResult(id_, outputs, lifecycle.inputs_in(outputs))

    def update(self, _id: str, _olds: Props, _news: Props) -> dynamic.UpdateResult:
        with _without_traceback():
            return dynamic.UpdateResult(self._lifecycle().update(_olds, _news))

    def delete(self, _id: str, _props: Props) -> None:
        with _without_traceback():
            self._lifecycle().delete(_props)


class TriggerProvider(_Provider):
    def _lifecycle(self) -> "Lifecycle[Any]":
        from pulumi_takoform.resources import process

        return process.current.triggers


class WorkerProvider(_Provider):
    def _lifecycle(self) -> "Lifecycle[Any]":
        from pulumi_takoform.resources import process

        return process.current.workers
