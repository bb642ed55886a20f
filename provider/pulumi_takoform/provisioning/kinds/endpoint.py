"""An HttpEndpoint. Its spec has the route, and its settings have the query and the body, which may hold keys."""

from typing import Annotated, ClassVar

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator

from pulumi_takoform.client.embedded.provisioning import CallSettings
from pulumi_takoform.client.port import Content
from pulumi_takoform.form.addresses import check_endpoint_url
from pulumi_takoform.form.endpoint import Method, check_body, check_route
from pulumi_takoform.form.gate import SCHEDULED
from pulumi_takoform.form.specs import EndpointSpec, Expected
from pulumi_takoform.provisioning.kinds.worker import UNKNOWN_URL, AnyWorkerInputs, WorkerKind
from pulumi_takoform.provisioning.stored import Values, set_for_you


class EndpointInputs(AnyWorkerInputs):
    """The inputs of an HttpEndpoint, as they stand in a plan and in state."""

    is_endpoint: ClassVar[bool] = True

    url: Annotated[str, AfterValidator(check_route)] = Field(description="The route: the URL without its query.")
    query: str | None = Field(None, repr=False, description="Without its question mark. Always secret.")
    method: Method = Field("POST", description="The request's method.")
    body: Annotated[str, BeforeValidator(check_body)] | None = Field(
        None, repr=False, description="The text that is sent. Always secret."
    )
    body_is_json: bool | None = Field(None, description="Whether the program gave the body as a dict or a list.")
    expect: Expected | None = Field(None, description="Text that the reply's first 64 KiB must contain.")
    handlers: list[str] | None = set_for_you("its one handler, which is scheduled.")

    @field_validator("query")
    @classmethod
    def _fits_in_the_url(cls, query: str | None, info: ValidationInfo) -> str | None:
        if query and "url" in info.data:
            check_endpoint_url(f"{info.data['url']}?{query}")
        return query

    @field_validator("body")
    @classmethod
    def _not_with_get(cls, body: str | None, info: ValidationInfo) -> str | None:
        if body and info.data.get("method") == "GET":
            raise ValueError('body: a GET has none. Put the values in the query, or pass method="POST".')
        return body

    @property
    def spec(self) -> EndpointSpec:
        return EndpointSpec.model_construct(
            url=self.url, method=self.method, expect=self.expect, timeout_seconds=self.timeout_seconds
        )

    @property
    def settings(self) -> CallSettings:
        settings = super().settings
        needs_type = self.body_is_json and "content-type" not in map(str.lower, settings.headers)
        headers = settings.headers | ({"Content-Type": "application/json"} if needs_type else {})
        return settings.model_copy(update={"query": self.query, "body": self.body, "headers": headers})


class HttpEndpointKind(WorkerKind[EndpointInputs]):
    model = EndpointInputs
    call_fields = ("url", "query", "body", *WorkerKind.call_fields)
    class_field = "url"

    def holds(self, content: Content | None) -> bool:
        return isinstance(content, EndpointSpec)

    def stand_ins(self, given: Values) -> Values:
        return {"url": UNKNOWN_URL}

    def observed(self, content: Content, inputs: Values) -> Values:
        assert isinstance(content, EndpointSpec)
        return content.model_dump() | {"handlers": [SCHEDULED]}


KIND = HttpEndpointKind()
