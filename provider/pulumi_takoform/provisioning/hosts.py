"""Which host a provider talks to, and with what token.

The HTTP client is imported when it is first needed, since many previews make no request.
"""

import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.port import Host
from pulumi_takoform.client.settings import (
    APIS,
    NO_ENDPOINT,
    TOKEN_ADVICE,
    Settings,
    from_environment,
    normal_endpoint,
    retry_seconds,
)
from pulumi_takoform.provisioning.locating import is_rebuilding
from pulumi_takoform.provisioning.review import Review
from pulumi_takoform.provisioning.stored import Connection, State

if TYPE_CHECKING:
    from pulumi_takoform.client.transport import Transport

_NO_TOKEN = f"{TOKEN_ADVICE} Older Pulumi CLIs do not pass takoform:token to this provider."
_TOKEN_NOT_DELIVERED = (
    "takoform:token is set in the stack's config, but this Pulumi CLI does not pass it to a dynamic provider. "
    "Set TAKOFORM_TOKEN instead."
)
_TOKEN_FROM_STATE = (
    "On a refresh or a destroy, Pulumi passes the takoform:token of the stack's last `up`. If it has been rotated "
    "since, set TAKOFORM_TOKEN to the new one, or run a plain `pulumi up` first."
)


class Hosts:
    def __init__(self) -> None:
        self._token: str | None = None
        self._token_undelivered = False
        self._config_endpoint: str | None = None
        self._program: Connection | None = None
        self._transports: dict[str, Transport] = {}
        self._hosts: dict[tuple[str, str | None], Host | TakoformError] = {}
        self._lock = threading.Lock()

    def configure(self, endpoint: object, token: object) -> None:
        """Take the stack's config, which only newer CLIs deliver."""
        self._config_endpoint = str(endpoint or "").strip() or None
        self._token = str(token or "").strip() or None

    def note_program(self, connection: Connection, *, token_in_config: bool) -> None:
        """Take the connection that the running program has worked out."""
        if connection.endpoint is None:
            raise TakoformError(NO_ENDPOINT)
        self._program = connection
        if token_in_config and self._token is None:
            self._token_undelivered = True

    @property
    def has_program(self) -> bool:
        """Whether a program has declared a resource. On a refresh or a destroy, none runs."""
        return self._program is not None

    def connection_for(self, state: State) -> Connection:
        """Return the host that is configured now. On a refresh or a destroy the program does not run to say."""
        if self._program:
            return self._program
        override = from_environment("RETRY_SECONDS")
        seconds = retry_seconds(override) if override else state.retry_seconds
        fresh = from_environment("ENDPOINT")
        # A refresh gets the config of the last `up`, so for a move only the environment can name the new host.
        if (self._config_endpoint or state.endpoint_source == "config") and not (fresh and is_rebuilding()):
            endpoint = normal_endpoint(self._config_endpoint or state.endpoint or "")
            return Connection(endpoint=endpoint, endpoint_source="config", retry_seconds=seconds)
        if fresh:
            return Connection(endpoint=normal_endpoint(fresh), endpoint_source="environment", retry_seconds=seconds)
        raise TakoformError(f"TAKOFORM_ENDPOINT is not set. This resource was made on {state.endpoint}.")

    def connect(self, connection: Connection, api: str | None = None) -> Host:
        """Discover a host once. A failure is kept too, so that a thousand resources do not each wait for it."""
        from pulumi_takoform.client.discovery import discover

        if connection.endpoint is None:
            raise TakoformError(NO_ENDPOINT)
        key = (connection.endpoint, api)
        with self._lock:
            if key not in self._hosts:
                try:
                    found = discover(self._transport(connection.endpoint, connection.retry_seconds), api)
                except TakoformError as error:
                    self._hosts[key] = error
                else:
                    self._hosts[key] = self._hosts.setdefault((found.endpoint, found.api), found)
            host = self._hosts[key]
        if isinstance(host, TakoformError):
            raise TakoformError(str(host))
        return host

    def for_state(self, state: State) -> Host:
        """Return the configured host, on the Host API that made the resource."""
        return self.connect(self.connection_for(state), state.api)

    def for_review(self, review: Review[Any]) -> Host:
        """Return the declaration's host. A replacement stays on the Host API of the resource that it replaces."""
        old = review.predecessor and review.predecessor.state
        api = old.api if old else review.declaration.api
        host = self.connect(review.wanted, api)
        if review.step and not old and api not in (None, host.api):
            raise TakoformError(f"{host.endpoint} does not serve Host API {api}, which takoform:api asks for.")
        return host

    def on_other_apis(self, connection: Connection, host: Host) -> Iterator[Host]:
        """Yield the same outside host on each other Host API that it serves."""
        for api in () if host.embedded else APIS:
            with suppress(TakoformError):
                if (other := self.connect(connection, api)).api == api != host.api:
                    yield other

    def close(self) -> None:
        for transport in self._transports.values():
            transport.close()

    def _transport(self, endpoint: str, seconds: float) -> "Transport":
        from pulumi_takoform.client.transport import Transport

        if endpoint not in self._transports:
            token = self._token or from_environment("TOKEN")
            newer = None if self._program else from_environment("TOKEN")
            settings = Settings(endpoint, token, seconds, self._token_advice(token), newer)
            self._transports[endpoint] = Transport(settings)
        return self._transports[endpoint]

    def _token_advice(self, token: str | None) -> str:
        if self._token_undelivered:
            return _TOKEN_NOT_DELIVERED
        if self._token:
            return "Set takoform:token to a token that this host takes." if self._program else _TOKEN_FROM_STATE
        return TOKEN_ADVICE if token else _NO_TOKEN
