"""Find the plan in what a CI job captured, and refuse anything that is not one whole plan."""

import json
import re
from typing import Annotated, Any, BinaryIO, TypeVar

from pydantic import Field, ValidationError

from pulumi_takoform.form.problems import summary_of
from pulumi_takoform.state.resources import PulumiModel, ResourceState, UrnText

MAX_BYTES = 256 * 1024 * 1024
MAX_VALUES = 10_000_000
"""Bounds memory, since a small value takes many times the size of its text. A real plan reaches MAX_BYTES first."""
COMMAND = "pulumi preview --json --show-sames --show-replacement-steps"
_CHUNK_BYTES = 1024 * 1024
_BYTES_THAT_START_NO_VALUE = bytes(byte for byte in range(256) if byte not in b",{[")
_MAX_FALSE_STARTS = 100
_PLAN_KEYS = {"config", "steps", "diagnostics", "duration", "changeSummary", "maybeCorrupt"}
_DOCUMENT_START = re.compile(r'^[ \t\ufeff]*(\{(?=\s*")|\[(?=\s*\{))', re.MULTILINE)
_PLAN_START = re.compile(rf'\{{\s*"({"|".join(_PLAN_KEYS)})"')
_TEXT_PREVIEW = re.compile(r"Previewing (update|changes)|^Resources:", re.MULTILINE)

_Item = TypeVar("_Item")
_BoundedList = Annotated[list[_Item], Field(fail_fast=True, max_length=500_000)]
"""A list that stops at its first bad item. An error for each would take a thousand times the item's size."""


class UnreadablePlanError(Exception):
    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause} Make the plan with: {COMMAND} > plan.json")


class Step(PulumiModel):
    op: str
    urn: UrnText
    old_state: ResourceState | None = None
    new_state: ResourceState | None = None
    replace_reasons: _BoundedList[str] | None = None


class Diagnostic(PulumiModel):
    urn: UrnText | None = None
    message: str = ""
    severity: str = ""


class Summary(PulumiModel):
    same: int = 0


class Preview(PulumiModel):
    steps: _BoundedList[Step] = Field(default_factory=list)
    diagnostics: _BoundedList[Diagnostic] = Field(default_factory=list)
    change_summary: Summary | None = None

    @property
    def errors(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.severity == "error"]


def read_preview(source: BinaryIO) -> Preview:
    """Read one whole plan, or raise UnreadablePlanError. A preview that failed is a whole plan, with errors in it."""
    try:
        preview = Preview.model_validate(_only_plan(_read_text(source)))
    except ValidationError as error:
        raise UnreadablePlanError(f"The JSON is not shaped like Pulumi's plan. {summary_of(error, 3)}") from None
    cancelled = any(re.search(r"(preview|update) cancell?ed", error.message) for error in preview.errors)
    if cancelled or (preview.change_summary is None and not preview.errors):
        raise UnreadablePlanError(
            "The preview was cancelled, or ended before it had a summary, so steps may be missing."
        )
    if not preview.steps and not preview.errors:
        raise UnreadablePlanError("The plan has no steps, not even the stack's own: it is only a summary.")
    return preview


def _read_text(source: BinaryIO) -> str:
    raw, values = bytearray(), 0
    while chunk := source.read(_CHUNK_BYTES):
        raw += chunk
        values += len(chunk.translate(None, _BYTES_THAT_START_NO_VALUE))
        if len(raw) > MAX_BYTES:
            raise UnreadablePlanError(f"The input is over the limit of {MAX_BYTES // 2**20} MiB.")
        if values > MAX_VALUES:
            raise UnreadablePlanError(f"The input is over the limit of {MAX_VALUES:,} JSON values.")
    encoding = json.detect_encoding(raw)
    try:
        return raw.decode(encoding)
    except UnicodeDecodeError as error:
        raise UnreadablePlanError(f"The input is not {encoding} text at byte {error.start}.") from None


def _only_plan(text: str) -> dict[str, Any]:
    documents = _json_documents(text)
    plans = [document for document in documents if isinstance(document, dict) and _is_plan(document)]
    if len(plans) > 1:
        raise UnreadablePlanError(f"The input has {len(plans)} plans in it. Check one at a time.")
    if plans:
        return plans[0]
    raise UnreadablePlanError(_describe_other_input(text, documents))


def _is_plan(document: dict[str, Any]) -> bool:
    return "changeSummary" in document or (
        bool(document.keys() & {"steps", "diagnostics"}) and document.keys() <= _PLAN_KEYS
    )


def _json_documents(text: str) -> list[Any]:
    """Parse each JSON document that starts a line. A wrapper script or the program may print around the plan."""
    decoder, documents, position, false_starts = json.JSONDecoder(), [], 0, 0
    while start := _DOCUMENT_START.search(text, position):
        try:
            document, position = decoder.raw_decode(text, start.start(1))
            documents.append(document)
        except RecursionError:
            raise UnreadablePlanError("The JSON is nested too deeply to be a plan.") from None
        except ValueError as error:
            false_starts += 1
            if _PLAN_START.match(text, start.start(1)) or false_starts > _MAX_FALSE_STARTS:
                raise UnreadablePlanError(f"The plan is cut off or damaged ({error}).") from None
            position = max(getattr(error, "pos", 0), start.end())
    return documents


def _describe_other_input(text: str, documents: list[Any]) -> str:
    keys = {key for document in documents if isinstance(document, dict) for key in document}
    if not text.strip():
        return "The input is empty: the preview may have failed before it started."
    if keys & {"deployment", "checkpoint"}:
        return "This is a stack export, not a plan."
    if "resourcePlans" in keys:
        return "This is the file from --save-plan, which has no before and after."
    if "sequence" in keys:
        return "This is a stream of engine events, from `pulumi up --json` or PULUMI_ENABLE_STREAMING_JSON_PREVIEW."
    if "summary" in keys:
        return "This is a summary, such as `--output json` prints. It has no steps."
    if _TEXT_PREVIEW.search(text):
        return "This is a preview in text, not JSON."
    return "This JSON is not a Pulumi plan." if documents else "The input has no JSON plan in it."
