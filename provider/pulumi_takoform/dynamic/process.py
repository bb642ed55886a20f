"""What all the providers share. Pulumi starts one provider process for each preview, update, refresh or destroy."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.dynamic.call_order import CallOrder
from pulumi_takoform.dynamic.edge import Edge
from pulumi_takoform.dynamic.redaction import Redactor
from pulumi_takoform.dynamic.replacements import Replacements
from pulumi_takoform.dynamic.values import Props
from pulumi_takoform.provisioning.hosts import Hosts
from pulumi_takoform.provisioning.kinds.base import ResourceKind
from pulumi_takoform.provisioning.kinds.timezone_schedule import TimezoneScheduleKind
from pulumi_takoform.provisioning.kinds.trigger import WorkerCronTriggerKind
from pulumi_takoform.provisioning.kinds.worker import HttpWorkerKind
from pulumi_takoform.provisioning.provisioner import Provisioner


class Process:
    def __init__(self) -> None:
        self.hosts = Hosts()
        self._redactor, calls = Redactor(), CallOrder()
        kinds: dict[str, ResourceKind[Any]] = {
            "trigger": WorkerCronTriggerKind(),
            "timezone schedule": TimezoneScheduleKind(),
            "worker": HttpWorkerKind(),
        }
        replacements = Replacements(calls, self._redactor)
        self._edges = {
            name: Edge(Provisioner(kind, self.hosts), calls, replacements, self._redactor)
            for name, kind in kinds.items()
        }

    @contextmanager
    def answering(self, kind: str, outputs: Props | None = None) -> Iterator[Edge[Any]]:
        """Around each call. The SDK shows users `traceback.format_exc()`, and a limit is the only way to leave just
        the message. It stays set, but the deployment ends at this error."""
        if outputs:  # On a refresh or a destroy, no program says what is secret.
            self._redactor.learn(outputs, outputs.get("secret_inputs", ()))
        try:
            yield self._edges[kind]
        except TakoformError as error:
            if "pulumi.dynamic.__main__" in getattr(sys.modules["__main__"].__spec__, "name", ""):
                sys.tracebacklimit = 0
            raise TakoformError(self._redactor.redact(str(error))) from None


current = Process()
