"""An HttpEndpoint. Its spec has the route, and its settings have the query and the body, which may hold keys."""

from dataclasses import replace
from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, Field, create_model, model_validator

from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.client.port import Content
from pulumi_takoform.form.call_settings import CallSettings
from pulumi_takoform.form.endpoint import Method, check_route
from pulumi_takoform.form.gate import SCHEDULED
from pulumi_takoform.form.specs import EndpointSpec, Expected
from pulumi_takoform.provisioning.hosts import Hosts
from pulumi_takoform.provisioning.kinds.setting_inputs import setting_fields
from pulumi_takoform.provisioning.kinds.worker import UNKNOWN_URL, AnyWorkerInputs, WorkerKind
from pulumi_takoform.provisioning.review import Review
from pulumi_takoform.provisioning.stored import Values, set_for_you

_SECRET_EXPECT = (
    "expect: it cannot be a Pulumi secret, because every reader of the host sees it, in runs, changes, logs and "
    "alerts. Expect other text of the reply. If this text is no secret, pass it through pulumi.Output.unsecret."
)

_WithSettings = create_model("_WithSettings", __base__=AnyWorkerInputs, **setting_fields(endpoint_only=True))


class EndpointInputs(_WithSettings):
    """The inputs of an HttpEndpoint, as they stand in a plan and in state."""

    is_endpoint: ClassVar[bool] = True

    url: Annotated[str, AfterValidator(check_route)] = Field(description="The route: the URL without its query.")
    method: Method = Field("POST", description="The request's method.")
    body_is_json: bool | None = Field(None, description="Whether the program gave the body as a dict or a list.")
    expect: Expected | None = Field(None, description="Text that the reply must contain.")
    handlers: list[str] | None = set_for_you("its one handler, which is scheduled.")
    query_names: list[str] | None = set_for_you("the names in its query.")
    live_query_names: list[str] | None = set_for_you("those names before this update, if state lacks them.")

    @model_validator(mode="after")
    def _no_body_with_get(self) -> Self:
        if self.settings.body and self.method == "GET":
            raise ValueError('body: a GET has none. Put the values in the query, or pass method="POST".')
        return self

    @property
    def spec(self) -> EndpointSpec:
        return EndpointSpec.model_construct(
            url=self.url, method=self.method, expect=self.expect, timeout_seconds=self.timeout_seconds
        )

    @property
    def settings(self) -> CallSettings:
        settings = super().settings
        if self.body_is_json and "content-type" not in map(str.lower, settings.headers):
            return replace(settings, headers=settings.headers | {"Content-Type": "application/json"})
        return settings


class HttpEndpointKind(WorkerKind[EndpointInputs]):
    model = EndpointInputs
    call_fields = ("url", *WorkerKind.call_fields)
    class_field = "url"

    def holds(self, content: Content | None) -> bool:
        return isinstance(content, EndpointSpec)

    def stand_ins(self, given: Values) -> Values:
        return super().stand_ins(given) | {"url": UNKNOWN_URL}

    def review(self, review: Review[EndpointInputs], hosts: Hosts) -> Values:
        if "expect" in review.declaration.secret_inputs:
            raise TakoformError(_SECRET_EXPECT)
        return super().review(review, hosts)

    def observed(self, content: Content, inputs: Values) -> Values:
        assert isinstance(content, EndpointSpec)
        return content.model_dump() | {"handlers": [SCHEDULED]}


KIND = HttpEndpointKind()
