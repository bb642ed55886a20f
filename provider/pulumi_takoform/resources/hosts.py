"""Which host a provider talks to, and with what token."""

import threading

from pulumi_takoform.client.discovery import discover
from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.port import Host
from pulumi_takoform.client.settings import (
    NO_ENDPOINT,
    TOKEN_ADVICE,
    Settings,
    from_environment,
    normal_endpoint,
    retry_seconds,
)
from pulumi_takoform.client.transport import Transport
from pulumi_takoform.resources.models import Connection, State

_NO_TOKEN = f"{TOKEN_ADVICE} Older Pulumi CLIs do not pass takoform:token to this provider."
_TOKEN_NOT_DELIVERED = (
    "takoform:token is set in the stack's config, but this Pulumi CLI does not pass it to a dynamic provider. "
    "Set TAKOFORM_TOKEN instead."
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
        """Stack config, where the CLI delivers it."""
        self._config_endpoint = str(endpoint or "").strip() or None
        self._token = str(token or "").strip() or None

    def note_program(self, connection: Connection, *, token_in_config: bool) -> None:
        self._program = connection
        if token_in_config and self._token is None:
            self._token_undelivered = True

    def connection_for(self, state: State) -> Connection:
        """The host that is configured now. On a refresh or a destroy the program does not run to say."""
        if self._program:
            return self._program
        override = from_environment("RETRY_SECONDS")
        patience = retry_seconds(override) if override else state.retry_seconds
        if self._config_endpoint or state.endpoint_source == "config":
            endpoint = normal_endpoint(self._config_endpoint or state.endpoint or "")
            return Connection(endpoint=endpoint, endpoint_source="config", retry_seconds=patience)
        if fresh := from_environment("ENDPOINT"):
            return Connection(endpoint=normal_endpoint(fresh), endpoint_source="environment", retry_seconds=patience)
        raise TakoformError(f"TAKOFORM_ENDPOINT is not set. This resource was made on {state.endpoint}.")

    def connect(self, connection: Connection, api: str | None = None) -> Host:
        """Discovers a host once. A failure is kept too, so that a thousand resources do not each wait for it."""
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

    def close(self) -> None:
        for transport in self._transports.values():
            transport.close()

    def _transport(self, endpoint: str, patience: float) -> Transport:
        if endpoint not in self._transports:
            token = self._token or from_environment("TOKEN")
            self._transports[endpoint] = Transport(Settings(endpoint, token, patience, self._token_advice(token)))
        return self._transports[endpoint]

    def _token_advice(self, token: str | None) -> str:
        if self._token_undelivered:
            return _TOKEN_NOT_DELIVERED
        return TOKEN_ADVICE if token else _NO_TOKEN
