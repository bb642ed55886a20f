"""What is particular to an HttpEndpoint: the rules for its request, and what a reply to it means."""

import codecs
import json
import re
import uuid
from functools import lru_cache
from typing import Literal, NamedTuple

from pydantic_core import from_json

from pulumi_takoform import protocol
from pulumi_takoform.form.addresses import check_endpoint_url
from pulumi_takoform.protocol import Outcome, Verdict, failed
from pulumi_takoform.text import quote, timestamp

Method = Literal["POST", "GET", "PUT", "PATCH", "DELETE"]
MAX_BODY_BYTES = 32 * 1024
MAX_EXPECT_LENGTH = 1000
RUN_HEADERS = ("Idempotency-Key", "Takoform-Cron-Trigger", "Takoform-Cron-Scheduled-For")

_SHOWN_CHARACTERS = 500
_HTML_DOCUMENT = re.compile(rb"\s*+(?:(?><\?xml[^>]*>|<!--.*?-->)\s*+)*+<(?:!doctype\s+html|html)\b", re.I | re.DOTALL)
_NO_LOGIN = "Give the endpoint the token or headers that the service wants."
_REMEDIES = {
    401: _NO_LOGIN,
    403: _NO_LOGIN,
    404: "Is the endpoint's url right?",
    405: "Is the endpoint's method right? It is POST by default.",
}
_cached_timestamp = lru_cache(maxsize=64)(timestamp)


class RunIdentity(NamedTuple):
    """What a call tells an endpoint about its run."""

    run_id: int
    trigger_uid: str
    trigger: str
    """SPACE/NAME."""
    scheduled_for: int

    @property
    def headers(self) -> dict[str, str]:
        # A run's id alone would come again on another host, or after a restore.
        key = uuid.uuid5(uuid.NAMESPACE_URL, f"{self.trigger_uid}/{self.scheduled_for}/{self.run_id}")
        return dict(zip(RUN_HEADERS, (str(key), self.trigger, _cached_timestamp(self.scheduled_for)), strict=True))


def check_route(url: str) -> str:
    """Return `url` if it may stand in an endpoint's spec, which every reader of the host can see."""
    if "?" in check_endpoint_url(url):
        raise ValueError("url: a query may hold a key, so it goes in the worker's settings and not in its spec.")
    return url


def check_body(body: object) -> str:
    """Return `body` if an endpoint may send it. The error never quotes it."""
    if not isinstance(body, str):
        raise ValueError("body: it must be text, or a dict or a list that is sent as JSON.")
    try:
        size = len(body.encode())
    except UnicodeError:
        raise ValueError("body: it has half a surrogate pair, which UTF-8 cannot carry.") from None
    if size > MAX_BODY_BYTES:
        raise ValueError(f"body: it is {size:,} bytes, and a call takes at most {MAX_BODY_BYTES:,}.")
    return body


def judge_status(status: int, location: str | None, start: bytes) -> Verdict:
    """Judge a status that is not 2xx. `start` is the beginning of the reply."""
    if 300 <= status < 400:
        return failed(
            f"HTTP {status}, a redirect to {protocol.shown_location(location)}. Redirects are never followed: "
            "set the endpoint's url to the address that answers."
        )
    said = [f"HTTP {status}.", _REMEDIES.get(status, ""), _beginning(start)]
    return failed(" ".join(filter(None, said)))


def judge_reply(status: int, start: bytes, headers: list[str], expect: str | None) -> Verdict:
    """Judge a 2xx reply by the values of its REPLY_HEADER, and by at most one byte more than MAX_REPLY_BYTES of it."""
    is_whole = len(start) <= protocol.MAX_REPLY_BYTES
    start = start[: protocol.MAX_REPLY_BYTES].removeprefix(codecs.BOM_UTF8)
    if fault := protocol.fault_in(_json_object(start, is_whole)):
        return Verdict(Outcome.FAULT, fault)
    if headers:
        return protocol.judge_header(headers)
    if expect is not None and expect.encode() not in start:
        return failed(f"HTTP {status}, but the reply does not contain {quote(expect)}. {_beginning(start)}".rstrip())
    if expect is None and _HTML_DOCUMENT.match(start):
        return failed(
            f"HTTP {status}, but the reply is a whole HTML page. Is it a login or catch-all page? If it is the job's "
            f"own, give the endpoint some text of it to expect. {_beginning(start)}".rstrip()
        )
    return protocol.ACCEPTED


def _json_object(start: bytes, is_whole: bool) -> dict[str, object]:
    """Return a reply as a JSON object, or as much of one as `start` has. It is empty for any other reply."""
    if not start.lstrip().startswith(b"{"):
        return {}
    text = start.decode(errors="replace")
    try:
        found: dict[str, object] = json.loads(text) if is_whole else from_json(text, allow_partial="trailing-strings")
    except (ValueError, RecursionError):
        return {}
    return found


def _beginning(start: bytes) -> str:
    """Quote the start of a reply, if it is text."""
    text = " ".join(start[: 4 * _SHOWN_CHARACTERS].decode(errors="replace").split())
    return f"The reply began: {quote(text, _SHOWN_CHARACTERS)}" if text and b"\0" not in start else ""
