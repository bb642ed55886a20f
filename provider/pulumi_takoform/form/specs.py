"""The `spec` of each Form that the embedded host serves. The models' docstrings are published in schema/."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

from pulumi_takoform.cron import closed
from pulumi_takoform.cron.api import MAX_LENGTH, check_zone, read, read_portable
from pulumi_takoform.form.addresses import MAX_URL_LENGTH, check_worker_url
from pulumi_takoform.form.endpoint import MAX_EXPECT_LENGTH, Method, check_route
from pulumi_takoform.form.gate import SCHEDULED, Versions
from pulumi_takoform.form.names import IDENTIFIER_PATTERN
from pulumi_takoform.text import quote

FORMS_ORIGIN = "https://forms.pulumi-takoform.example"
FORMS_DOCUMENTATION = f"{FORMS_ORIGIN}/"
"""Every release of the embedded host names this in its discovery document, and a client knows it by that."""
TRIGGER_FORM = f"{FORMS_ORIGIN}/WorkerCronTrigger/0.1.0/"
STANDARD_TRIGGER_FORM = f"{FORMS_ORIGIN}/WorkerCronTrigger/0.2.0/"
ZONED_FORM = f"{FORMS_ORIGIN}/TimezoneSchedule/0.1.0/"
CALENDAR_FORM = f"{FORMS_ORIGIN}/TimezoneSchedule/0.2.0/"
WORKER_FORM = f"{FORMS_ORIGIN}/HttpWorker/0.1.0/"
ENDPOINT_FORM = f"{FORMS_ORIGIN}/HttpEndpoint/0.1.0/"

TOTAL_WEIGHT = 10_000
DEFAULT_TIMEOUT_SECONDS = 300
_HANDLER_PATTERN = r"^[a-z][A-Za-z0-9_-]{0,62}$"


def _check_closed_cron(cron: str) -> str:
    read(cron)
    return cron


def _check_portable_cron(cron: str) -> str:
    read_portable(cron)
    return cron


def _check_calendar_cron(cron: str) -> str:
    read_portable(cron, calendar_days=True)
    return cron


def _check_handler(name: str) -> str:
    if not re.fullmatch(_HANDLER_PATTERN, name):
        raise ValueError(
            f"handler {quote(name)}: a handler's name is 1 to 63 letters, digits, hyphens and underscores, with a "
            'lower-case letter first. A trigger needs "scheduled".'
        )
    return name


def _check_total_weight(versions: list["Version"]) -> list["Version"]:
    if (total := sum(version.weight for version in versions)) != TOTAL_WEIGHT:
        raise ValueError(f"versions: the weights must sum to {TOTAL_WEIGHT}; they sum to {total}.")
    return versions


# `Whole` accepts 3.0 as 3: JSON has one kind of number, and Pulumi returns every integer as a float.
Whole = BeforeValidator(lambda value: int(value) if isinstance(value, float) and value.is_integer() else value)
Identifier = Annotated[str, Field(pattern=IDENTIFIER_PATTERN)]
ClosedCron = Annotated[str, AfterValidator(_check_closed_cron), Field(json_schema_extra={"pattern": closed.PATTERN})]
PortableCron = Annotated[str, AfterValidator(_check_portable_cron), Field(json_schema_extra={"maxLength": MAX_LENGTH})]
CalendarCron = Annotated[str, AfterValidator(_check_calendar_cron), Field(json_schema_extra={"maxLength": MAX_LENGTH})]
Zone = Annotated[str, AfterValidator(check_zone)]
Handler = Annotated[str, AfterValidator(_check_handler), Field(json_schema_extra={"pattern": _HANDLER_PATTERN})]
Expected = Annotated[str, Field(min_length=1, max_length=MAX_EXPECT_LENGTH)]
TimeoutSeconds = Annotated[int, Field(ge=1, le=3600), Whole]


class Closed(BaseModel):
    """The base of a JSON object that refuses unknown keys and converts no types."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, alias_generator=to_camel)


class Reference(Closed):
    resource_uid: Identifier


class TriggerSpec(Closed):
    """Has the host invoke a worker's `scheduled` handler on a UTC schedule."""

    worker: Reference = Field(description="An HttpWorker or an HttpEndpoint in the same space. It cannot change.")
    cron: ClosedCron = Field(description="Minute, hour, day-of-month, month and day-of-week, in UTC.")


class StandardTriggerSpec(TriggerSpec):
    """Has the host invoke a worker's `scheduled` handler on a UTC schedule, with lists, ranges and steps."""

    cron: PortableCron = Field(description="Five fields in the portable form, in UTC.")


class ZonedSpec(TriggerSpec):
    """Has the host invoke a worker's `scheduled` handler on a schedule that goes by a time zone's clock."""

    cron: PortableCron = Field(description="Five fields in the portable form, by the zone's clock.")
    timezone: Zone = Field(description="A place in the IANA database, such as Europe/London.")


class CalendarSpec(ZonedSpec):
    """Has the host invoke a worker's `scheduled` handler by a time zone's clock, on calendar days too."""

    cron: CalendarCron = Field(
        description="Five fields in the portable form, by the zone's clock. The day-of-month may be L or LW, or the "
        "day-of-week such as 5L or 1#2, if the other day field is *."
    )


class Version(Closed):
    url: Annotated[str, AfterValidator(check_worker_url)] = Field(
        description="The service's base URL.", json_schema_extra={"maxLength": MAX_URL_LENGTH}
    )
    handlers: list[Handler] = Field(max_length=16, description="What this version can handle.")
    weight: Annotated[int, Field(ge=1, le=TOTAL_WEIGHT), Whole] = Field(description="Its share of 10,000 calls.")


Deployment = Annotated[list[Version], Field(min_length=1, max_length=8), AfterValidator(_check_total_weight)]


class WorkerSpec(Closed):
    """An HTTP service that answers the cyclic trigger protocol."""

    versions: Deployment = Field(description="The active deployment. The weights sum to 10,000.")
    timeout_seconds: TimeoutSeconds = Field(DEFAULT_TIMEOUT_SECONDS, description="How long one call may take.")

    @property
    def handlers(self) -> Versions:
        """Each version's URL and handlers, as the handler gate takes them."""
        return [(version.url, version.handlers) for version in self.versions]


class EndpointSpec(Closed):
    """A worker whose `scheduled` handler is one existing HTTP route."""

    url: Annotated[str, AfterValidator(check_route)] = Field(
        description="The route, without its query.", json_schema_extra={"maxLength": MAX_URL_LENGTH}
    )
    method: Method = Field("POST", description="The request's method.")
    expect: Expected | None = Field(None, description="Text that the reply must contain.")
    timeout_seconds: TimeoutSeconds = Field(DEFAULT_TIMEOUT_SECONDS, description="How long one call may take.")

    @property
    def versions(self) -> list[Version]:
        """Its deployment: one version, which takes every call."""
        return [Version.model_construct(url=self.url, handlers=[SCHEDULED], weight=TOTAL_WEIGHT)]

    @property
    def handlers(self) -> Versions:
        return [(self.url, [SCHEDULED])]


AnyWorkerSpec = WorkerSpec | EndpointSpec
WORKER_SPECS: dict[str, type[AnyWorkerSpec]] = {WORKER_FORM: WorkerSpec, ENDPOINT_FORM: EndpointSpec}


def form_of_worker(spec: AnyWorkerSpec) -> str:
    return ENDPOINT_FORM if isinstance(spec, EndpointSpec) else WORKER_FORM
