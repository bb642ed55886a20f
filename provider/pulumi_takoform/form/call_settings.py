"""How the host calls a worker, beside what its spec says. Each setting is declared once, as a field of CallSettings.

The provider's inputs and their schema, secrecy in Pulumi's state, the host's routes, sealing, cutting from replies and
the record of changes all follow from that field. A Pulumi program imports this, so it does not use pydantic.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Annotated, Any, Self, get_args

from pulumi_takoform.form import call_secrets
from pulumi_takoform.form import setting_rules as rules
from pulumi_takoform.form.addresses import check_endpoint_url
from pulumi_takoform.form.auth import Auth, check_auth, load_auth, secrets_of
from pulumi_takoform.form.call_secrets import CallSecrets
from pulumi_takoform.form.endpoint import check_body
from pulumi_takoform.text import duration


@dataclass(frozen=True)
class Secret:
    """Marks a setting as a secret, and says how to keep it one."""

    echoes: Callable[[Any], Iterable[str]] = call_secrets.text_and_fields
    """Lists the texts in a value that a service may echo."""
    outline: Callable[[Any], object] = bool
    """Gives what a reader of the host may know of a value."""
    load: Callable[[Any], Any] = lambda value: value
    """Builds a value from the JSON that was sealed."""
    only_in_part: bool = False
    """Whether a program marks its secret parts itself, so that a plan shows the rest. The host seals all of it."""


def _plain_words(value: object) -> str:
    return (", ".join(map(str, value)) or "none") if isinstance(value, list) else str(value)


@dataclass(frozen=True)
class Setting:
    description: str
    check: Callable[[Any], Any]
    """Raises ValueError, or returns the value as it is kept."""
    secret: Secret | None = None
    endpoint_only: bool = False
    words: Callable[[Any], str] = _plain_words
    """Writes a value that is no secret for the record of changes."""


@dataclass(frozen=True, repr=False)
class CallSettings:
    """A setting that is not set has its default."""

    token: Annotated[
        str | None,
        Setting("Sent with each call, as a bearer token.", rules.check_token, Secret(call_secrets.header_and_parts)),
    ] = None
    headers: Annotated[
        dict[str, str],
        Setting("Sent with each call.", rules.check_headers, Secret(call_secrets.values_of_headers, outline=sorted)),
    ] = field(default_factory=dict)
    auth: Annotated[
        Auth | None,
        Setting(
            "How the host fetches a bearer token for each call. Its client_secret or key is always secret.",
            check_auth,
            Secret(secrets_of, outline=lambda auth: auth and auth.kind, load=load_auth, only_in_part=True),
        ),
    ] = None
    query: Annotated[
        str | None, Setting("The URL's query, without its mark.", rules.check_query, Secret(), endpoint_only=True)
    ] = None
    body: Annotated[str | None, Setting("The text that is sent.", check_body, Secret(), endpoint_only=True)] = None
    retry_statuses: Annotated[
        list[int] | None,
        Setting(
            "The replies that are tried again. Left out beside retry_for, they are the quick refusals.",
            rules.check_retry_statuses,
        ),
    ] = None
    retry_for: Annotated[
        int, Setting("For how many seconds after a match its run is tried.", rules.check_retry_seconds, words=duration)
    ] = 0
    retries: Annotated[
        int, Setting("How many times a try that may have started work is repeated.", rules.check_retries)
    ] = 0
    accept_statuses: Annotated[
        list[int],
        Setting("The redirects that count as a 2xx does.", rules.check_accept_statuses, endpoint_only=True),
    ] = field(default_factory=list)

    @classmethod
    def checked(cls, given: Mapping[str, object], urls: Iterable[str] = (), *, for_endpoint: bool = False) -> Self:
        """Build the settings for calls to `urls` from untrusted values, of which None is not set. Raises ValueError."""
        values = {name: SETTINGS[name].check(value) for name, value in given.items() if value is not None}
        settings = cls(**values)
        settings.check_together(urls, for_endpoint=for_endpoint)
        return settings

    def check_together(self, urls: Iterable[str], *, for_endpoint: bool) -> None:
        """Raise ValueError if settings that are each valid do not go with each other, or with this worker."""
        for name in self.those_set:
            if SETTINGS[name].endpoint_only and not for_endpoint:
                raise ValueError(f"{name}: only an HttpEndpoint has it.")
        rules.check_header_names(self.headers, for_endpoint=for_endpoint)
        has_header = "authorization" in map(str.lower, self.headers)
        rivals = {"token": self.token, "auth": self.auth, 'the header "Authorization"': has_header}
        if len(given := [name for name, value in rivals.items() if value]) > 1:
            raise ValueError(f"{given[0]} and {given[1]} are sent in the same header. Give one or the other.")
        if self.retries and not self.retry_for:
            raise ValueError('retries: it needs retry_for, such as "2h", which says for how long a run may be tried.')
        for url in urls if self.query else ():
            check_endpoint_url(f"{url}?{self.query}")

    @property
    def those_set(self) -> dict[str, Any]:
        return {name: value for name in SETTINGS if (value := getattr(self, name)) != getattr(_DEFAULTS, name)}

    @property
    def secret_values(self) -> dict[str, Any]:
        """The secret settings that are set, by name."""
        return {name: value for name in SECRETS if (value := getattr(self, name))}

    @cached_property
    def has_secrets(self) -> bool:
        return bool(self.secret_values)

    @cached_property
    def secrets(self) -> CallSecrets:
        """What to cut out of a service's text."""
        return CallSecrets(text for name, value in self.secret_values.items() for text in SECRETS[name].echoes(value))

    @property
    def outline(self) -> dict[str, Any]:
        """Each setting as a reader of the host may see it."""
        values = {name: getattr(self, name) for name in SETTINGS}
        return values | {name: secret.outline(values[name]) for name, secret in SECRETS.items()}

    @cached_property
    def sent_headers(self) -> dict[str, str]:
        """The headers, and the token as one."""
        return self.headers | ({"Authorization": f"Bearer {self.token}"} if self.token else {})


TYPES: dict[str, Any] = {declared.name: get_args(declared.type)[0] for declared in fields(CallSettings)}
SETTINGS: dict[str, Setting] = {declared.name: get_args(declared.type)[1] for declared in fields(CallSettings)}
SECRETS = {name: setting.secret for name, setting in SETTINGS.items() if setting.secret}
WHOLE_SECRETS = {name for name, secret in SECRETS.items() if not secret.only_in_part}
_DEFAULTS = CallSettings()
