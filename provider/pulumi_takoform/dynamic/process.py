"""What all the providers share. Pulumi starts one provider process for each preview, update, refresh or destroy."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.dynamic.call_order import CallOrder
from pulumi_takoform.dynamic.edge import Edge
from pulumi_takoform.dynamic.redaction import Redactor
from pulumi_takoform.dynamic.values import Props
from pulumi_takoform.provisioning import kinds
from pulumi_takoform.provisioning.hosts import Hosts
from pulumi_takoform.provisioning.provisioner import Provisioner


class Process:
    def __init__(self) -> None:
        self.hosts = Hosts()
        self._redactor = Redactor()
        self._calls = CallOrder()
        self._edges: dict[str, Edge[Any]] = {}
        self._lock = threading.Lock()

    @contextmanager
    def answering(self, kind: str, outputs: Props | None = None) -> Iterator[Edge[Any]]:
        """Wrap one call of the engine's, so that an error shows its message alone, with no secret in it.

        The SDK shows users `traceback.format_exc()`, and a limit is the only way to leave just the message. It stays
        set, but the deployment ends at this error.
        """
        if outputs:  # On a refresh or a destroy, no program says what is secret.
            self._redactor.learn(outputs, outputs.get("secret_inputs", ()))
        try:
            yield self._edge(kind)
        except TakoformError as error:
            if "pulumi.dynamic.__main__" in getattr(sys.modules["__main__"].__spec__, "name", ""):
                sys.tracebacklimit = 0
            raise TakoformError(self._redactor.redact(str(error))) from None

    def _edge(self, kind: str) -> Edge[Any]:
        """Return the edge for the `KIND` in the module of this name, in `provisioning.kinds`."""
        with self._lock:
            if kind not in self._edges:
                provisioner = Provisioner(import_module(f"{kinds.__name__}.{kind}").KIND, self.hosts)
                self._edges[kind] = Edge(provisioner, self._calls, self._redactor)
            return self._edges[kind]


current = Process()
