"""Read the body of a host's reply: a document, a page of a list, or an error."""

import json
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import httpx
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from pulumi_takoform.client.errors import UncertainError
from pulumi_takoform.form.problems import summary_of
from pulumi_takoform.retry_after import seconds_to_wait

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")


class ReplyModel(BaseModel):
    """The keys of a reply that the client relies on, which are in camelCase there. Other keys are ignored."""

    model_config = ConfigDict(alias_generator=to_camel, frozen=True)


class Page(ReplyModel, Generic[T]):
    items: list[T]
    next_cursor: str | None


class Problem(NamedTuple):
    """What an error reply says. The code is empty if the body is not an error of any Host API."""

    code: str = ""
    detail: str = ""
    retryable: bool = True


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    body: bytes

    def parse(self, model: type[M]) -> M:
        """Read the body as `model`. Raises UncertainError if it has another shape."""
        try:
            return model.model_validate_json(self.body)
        except ValidationError as error:
            raise _unknown_shape(error) from None

    def problem(self) -> Problem:
        """Read the body as an error of Host API v2 or v1."""
        try:
            document = json.loads(self.body)
        except (ValueError, RecursionError):
            return Problem()
        match document:
            case {"type": "about:blank", "code": str(code)}:
                return Problem(code, str(document.get("detail") or document.get("title") or ""))
            case {"error": {"code": str(code), "message": str(message)} as error}:
                return Problem(code, message, error.get("retryable") is not False)
        return Problem()

    @property
    def retry_after(self) -> float | None:
        return seconds_to_wait(self.headers)


def parse_part(model: type[M], part: dict[str, Any]) -> M:
    """Read a part of a reply, such as a resource's spec. Raises UncertainError if it has another shape."""
    try:
        return model.model_validate(part)
    except ValidationError as error:
        raise _unknown_shape(error) from None


def _unknown_shape(error: ValidationError) -> UncertainError:
    return UncertainError(f"The host's answer has a shape that this release does not know. {summary_of(error, 3)}")
