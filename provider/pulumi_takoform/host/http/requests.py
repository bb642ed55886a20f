"""Read a request as strictly as Host API v2 demands."""

import asyncio
import json
import math
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from aiohttp import web
from pydantic import BaseModel, ValidationError

from pulumi_takoform.form.names import IDENTIFIER_PATTERN
from pulumi_takoform.form.ownership import OWNER_HEADER, Owner
from pulumi_takoform.form.problems import summary_of
from pulumi_takoform.host.errors import ApiError, invalid_request, not_found
from pulumi_takoform.text import quote

MAX_REQUEST_BYTES = 64 * 1024
MAX_DEPTH = 16
MAX_PAGE_SIZE = 1000
MAX_INTEGER = 2**53 - 1
_BODY_SECONDS = 30
_TOO_DEEP = f"The JSON is nested more than {MAX_DEPTH} deep."

M = TypeVar("M", bound=BaseModel)


def query_of(request: web.Request, *allowed: str) -> dict[str, str]:
    """Return the query. Refuses a parameter that is not `allowed`, is repeated or is malformed."""
    query = dict(request.query)
    for name, value in request.query.items():
        if name not in allowed or len(request.query.getall(name)) > 1:
            raise invalid_request(f"The query parameter {quote(name)} is unknown here, or repeated.")
        pattern = IDENTIFIER_PATTERN if name in ("space", "name", "worker") else "[!-~]+"
        if not re.fullmatch(pattern, value):
            raise invalid_request(f"The {name} {quote(value)} does not match {pattern}.")
    return query


def parse_query(model: type[M], request: web.Request, *, paged: bool = False) -> tuple[M, dict[str, str]]:
    """Read the query as `model`, in which a repeated parameter is a list. Also returns a page's limit and cursor."""
    paging = {key: request.query[key] for key in ("limit", "cursor") if paged and key in request.query}
    given = {key: request.query.getall(key) for key in request.query if key not in paging}
    try:
        return model.model_validate({k: v[0] if len(v) == 1 else v for k, v in given.items()}, strict=False), paging
    except ValidationError as error:
        raise invalid_request(summary_of(error)) from None


def path_id(request: web.Request, name: str) -> str:
    if not re.fullmatch(IDENTIFIER_PATTERN, request.match_info[name]):
        raise not_found(f"That is not a valid {name}.")
    return request.match_info[name]


def whole_number(text: str, what: str, low: int, high: int) -> int:
    if not re.fullmatch("[0-9]{1,16}", text) or not low <= int(text) <= high:
        raise invalid_request(f"{what} must be a whole number from {low} to {high}.")
    return int(text)


def page_size(query: dict[str, str]) -> int:
    return whole_number(query.get("limit", str(MAX_PAGE_SIZE)), "limit", 1, MAX_PAGE_SIZE)


def cursor_of(query: dict[str, str]) -> int | None:
    """Return the cursor of a list that is in the order of its ids."""
    return whole_number(query["cursor"], "cursor", 1, MAX_INTEGER) if "cursor" in query else None


def page_of(items: list[dict[str, Any]], limit: int, cursor_at: Callable[[dict[str, Any]], object]) -> web.Response:
    """Answer with a page of a list. Pass one item more than `limit` if there are more."""
    cursor = str(cursor_at(items[limit - 1])) if len(items) > limit else None
    return web.json_response({"items": items[:limit], "nextCursor": cursor})


def reply(document: BaseModel, status: int = 200) -> web.Response:
    return web.json_response(document.model_dump(), status=status)


def reply_with_page(found: Sequence[tuple[int, BaseModel]], limit: int) -> web.Response:
    """Answer with a page of a list, from each item's id and document. Pass one more than `limit` if there are more."""
    cursor = str(found[limit - 1][0]) if len(found) > limit else None
    return web.json_response({"items": [item.model_dump() for _, item in found[:limit]], "nextCursor": cursor})


def owner_named_by(request: web.Request) -> Owner | None:
    if OWNER_HEADER not in request.headers:
        return None
    try:
        return Owner.from_header(request.headers[OWNER_HEADER])
    except ValidationError as error:
        raise invalid_request(f"{OWNER_HEADER}: {summary_of(error)}") from None


async def json_body(request: web.Request, *, strict: bool = True, most_bytes: int = MAX_REQUEST_BYTES) -> Any:
    """Read and parse the body. With `strict`, also refuse what Python's JSON allows and Host API v2 does not."""
    if request.content_type != "application/json" or request.headers.get("Content-Encoding", "identity") != "identity":
        raise ApiError("unsupported_media_type", "Send uncompressed JSON, with Content-Type: application/json.")
    try:
        if (request.content_length or 0) > most_bytes:
            raise web.HTTPRequestEntityTooLarge(most_bytes, request.content_length or 0)
        async with asyncio.timeout(_BODY_SECONDS):
            raw = await request.clone(client_max_size=most_bytes).read()
        body = json.loads(raw.decode("utf-8-sig"), object_pairs_hook=_unique_keys)
        return _checked(body, MAX_DEPTH) if strict else body
    except web.HTTPRequestEntityTooLarge:
        raise ApiError("request_too_large", f"The body is over {most_bytes} bytes.") from None
    except RecursionError:
        raise invalid_request(_TOO_DEEP) from None
    except (TimeoutError, ConnectionError, web.RequestPayloadError):
        raise invalid_request("The body did not arrive whole.") from None
    except ValueError as error:
        raise invalid_request(f"The body is not valid UTF-8 JSON: {quote(str(error))}.") from None


def parse(model: type[M], body: Any) -> M:
    try:
        return model.model_validate(body)
    except ValidationError as error:
        raise invalid_request(summary_of(error)) from None


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) != len(pairs):
        raise ValueError("an object has a key twice")
    return found


def _checked(value: Any, depth: int) -> Any:
    """Return the value with 1.0 written as 1. Refuses what `json.loads` lets through and the API does not."""
    if depth < 0:
        raise invalid_request(_TOO_DEEP)
    if isinstance(value, dict):
        return {_checked(key, depth): _checked(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_checked(item, depth - 1) for item in value]
    if isinstance(value, str):
        value.encode()  # Raises for half a surrogate pair.
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("a number is not finite")
    return int(value) if isinstance(value, float) and value.is_integer() else value
