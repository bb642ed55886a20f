"""What all the providers share. Pulumi starts one provider process for each preview, update, refresh or destroy."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.dynamic.adapter import EngineAdapter
from pulumi_takoform.dynamic.call_order import CallOrder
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
        self._adapters: dict[str, EngineAdapter[Any]] = {}
        self._lock = threading.Lock()
        self._is_own_process = False

    def configure(self, endpoint: object, token: object) -> None:
        self._is_own_process = True
        self.hosts.configure(endpoint, token)

    @contextmanager
    def handling_call(self, kind: str, outputs: Props | None = None) -> Iterator[EngineAdapter[Any]]:
        """Wrap one call of the engine's, so that an error shows its message alone, with no secret in it.

        The SDK shows users `traceback.format_exc()`, and a limit is the only way to leave just the message. It stays
        set, but the deployment ends at this error.
        """
        if outputs:  # On a refresh or a destroy, no program says what is secret.
            self._redactor.learn(outputs, outputs.get("secret_inputs", ()))
        try:
            yield self._adapter(kind)
        except TakoformError as error:
            if self._is_own_process:
                sys.tracebacklimit = 0
            raise TakoformError(self._redactor.redact(str(error))) from None

    def _adapter(self, kind: str) -> EngineAdapter[Any]:
        """Return the adapter for the `KIND` in the module of this name, in `provisioning.kinds`."""
        with self._lock:
            if kind not in self._adapters:
                provisioner = Provisioner(import_module(f"{kinds.__name__}.{kind}").KIND, self.hosts)
                self._adapters[kind] = EngineAdapter(provisioner, self._calls, self._redactor)
            return self._adapters[kind]


current = Process()
