"""The caller's side of the cyclic trigger protocol: what to send, and what a reply means."""

import json
import re
from enum import StrEnum
from typing import NamedTuple, TypeGuard, cast

import http_sf

from pulumi_takoform.text import quote, shorten

PATH = "/.well-known/cyclic-trigger/go"
BODY = b"{}"
HEADERS = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
MAX_REPLY_BYTES = 64 * 1024
REPLY_HEADER = "Cyclic-Trigger"
"""An extra to the protocol: an RFC 8941 item, by which a receiver says that the work did not end in this call."""
TICKET_PATTERN = "[A-Za-z0-9._~-]{22,128}"
SILENCE_SECONDS = 180
"""Work that has promised signs of life counts as dead after this long without one."""
THROTTLED = "The receiver had started work less than its min_interval ago, and started none."
_MAX_TIME_LIMIT = 7 * 86_400
_MAX_BEAT_SECONDS = 60


class Outcome(StrEnum):
    RUNNING = "running"
    ACCEPTED = "accepted"
    FAULT = "fault"
    FAILED = "failed"
    MISSED = "missed"
    INTERRUPTED = "interrupted"
    SKIPPED = "skipped"


WENT_WRONG = (Outcome.FAULT, Outcome.FAILED, Outcome.MISSED, Outcome.INTERRUPTED)
"""The outcomes that make a trigger failing."""
UNTIMED = (Outcome.INTERRUPTED, Outcome.SKIPPED)
"""The outcomes of runs whose start and end say nothing of how long any work took."""


class Promise(NamedTuple):
    """A receiver's word that it will report the end of its work."""

    ticket: str
    time_limit: int
    beats: bool = False
    """Whether it will send signs of life until then."""


class Verdict(NamedTuple):
    outcome: Outcome
    detail: str = ""
    promise: Promise | None = None
    """Set if the outcome is `running`."""


ACCEPTED = Verdict(Outcome.ACCEPTED)
_NO_ROUTE = f"Serve POST {PATH} there, or correct the worker's url."
_NO_LOGIN = "Give the worker the token or headers that the service wants, or exempt this path from login and CSRF."
_SKIP_REASONS = {
    "busy": "The receiver was still busy with earlier work, and started none.",
    "throttled": THROTTLED,
}
_UNREPORTED = "The work only started, in the background. Its result is unknown, as the receiver has no report_to."
_REMEDIES = {401: _NO_LOGIN, 403: _NO_LOGIN, 404: _NO_ROUTE, 405: _NO_ROUTE}


def trigger_url(base: str) -> str:
    return base.rstrip("/") + PATH


def failed(detail: str) -> Verdict:
    return Verdict(Outcome.FAILED, detail)


def shown_location(location: str | None) -> str:
    """Quote where a redirect leads, without its credentials, parameters, query or fragment.

    A login's redirect carries the URL that was called in those, in any encoding, and often a session's id.
    """
    address = re.split("[;?#]", location or "", maxsplit=1)[0]
    return quote(re.sub("//[^/]*@", "//", address, count=1), 500)


def judge_status(status: int, location: str | None) -> Verdict:
    """Judge any status but 200. Its body does not matter."""
    if 300 <= status < 400:
        return failed(
            f"HTTP {status}, a redirect to {shown_location(location)}. Redirects are never followed: "
            "set the worker's url to the address that answers, and exempt this path from redirects."
        )
    remedy = "See the service's log. " if status >= 500 else ""
    remedy += _REMEDIES.get(status, 'The protocol answers 200, with {} or {"fault": "..."}.')
    return failed(f"HTTP {status}. {remedy}")


def judge_reply(body: bytes, headers: list[str]) -> Verdict:
    """Judge a 200 reply by its body and the values of its REPLY_HEADER. A fault outweighs the header."""
    verdict = _judge_body(body)
    if not headers or verdict.outcome is not Outcome.ACCEPTED:
        return verdict
    said = judge_header(headers)
    return said._replace(detail=f"{said.detail} {verdict.detail}".rstrip())


def judge_report(fault: object) -> Verdict:
    if fault is None:
        return ACCEPTED
    return Verdict(Outcome.FAULT, _text(fault) if _text(fault).strip() else "The report has a fault with no text.")


def readiness_problem(status: int, headers: list[str], *, has_token: bool) -> str | None:
    """Say why a reply to OPTIONS does not prove that a receiver is there, and takes the worker's token."""
    word, parameters = _parse_header(headers)
    token = parameters.get("token") if (status, word) == (200, "ready") else None
    if token == "refused":
        return f"its receiver {'refused the token' if has_token else 'wants a token, and the worker has none'}."
    if token == "none" and has_token:
        return (
            "its receiver checks no token, so anyone can start the work. While you add one to a live service, "
            "leave verify off. Give a proxy's token in headers."
        )
    if token in ("none", "accepted"):
        return None
    return (
        f"OPTIONS got HTTP {status}, and not a 200 with the header {REPLY_HEADER}: ready. Is the url right, the "
        "receiver recent enough, and does any proxy let OPTIONS through?"
    )


def _parse_header(values: list[str]) -> tuple[str, dict[str, object]]:
    """Return the header's word and its parameters, with a token as text. Both are empty if it is malformed."""
    try:
        word, parameters = cast(
            tuple[object, dict[str, object]], http_sf.parse(", ".join(values).encode(), tltype="item")
        )
    except ValueError:
        return "", {}
    as_text = {name: str(value) for name, value in parameters.items() if isinstance(value, http_sf.Token)}
    return str(word), parameters | as_text


def judge_header(values: list[str]) -> Verdict:
    """Judge a reply that has REPLY_HEADER, and tells of no fault."""
    word, parameters = _parse_header(values)
    if word == "skipped":
        reason = str(parameters.get("reason", ""))
        return Verdict(Outcome.SKIPPED, _SKIP_REASONS.get(reason, f"The receiver started no work: {quote(reason)}."))
    if word == "started" and not parameters.keys() & {"ticket", "time-limit"}:
        return Verdict(Outcome.ACCEPTED, _UNREPORTED)
    ticket, seconds, beat = parameters.get("ticket"), parameters.get("time-limit"), parameters.get("beat")
    has_ticket = isinstance(ticket, str) and re.fullmatch(TICKET_PATTERN, ticket)
    beat_is_valid = beat is None or _is_seconds(beat, _MAX_BEAT_SECONDS)
    if word == "started" and has_ticket and _is_seconds(seconds, _MAX_TIME_LIMIT) and beat_is_valid:
        detail = f"The work started in the background, and has {seconds} s to report its end."
        return Verdict(Outcome.RUNNING, detail, Promise(str(ticket), seconds, beats=beat is not None))
    return failed(  # The header is not quoted, as it may hold a ticket.
        f"HTTP 200, but its {REPLY_HEADER} header is malformed, so the work's result is unknown. Send skipped, "
        f'started, or started;ticket="<22 to 128 URL-safe characters>";time-limit=<1 to {_MAX_TIME_LIMIT}>, to '
        f"which you can add ;beat=<1 to {_MAX_BEAT_SECONDS}>."
    )


def _is_seconds(value: object, most: int) -> TypeGuard[int]:
    return type(value) is int and 1 <= value <= most


def _judge_body(body: bytes) -> Verdict:
    """Judge a body, of which the caller has read at most one byte past MAX_REPLY_BYTES."""
    if body == BODY:
        return ACCEPTED
    if len(body) > MAX_REPLY_BYTES:
        return failed(
            f"HTTP 200, but the reply is over {MAX_REPLY_BYTES // 1024} KiB. Answer {{}}, with no results in it."
        )
    try:
        reply = json.loads(body)
    except (ValueError, RecursionError):
        reply = None
    if not isinstance(reply, dict):
        start = body[:80].decode(errors="replace").strip()
        remedy = f"Is it a login or catch-all page? {_NO_LOGIN}" if start.startswith("<") else "Answer {}."
        return failed(f"HTTP 200, but the reply is not a JSON object: {quote(start)}. {remedy}")
    if fault := fault_in(reply):
        return Verdict(Outcome.FAULT, fault)
    reply.pop("fault", None)
    return Verdict(Outcome.ACCEPTED, f"The reply also had: {shorten(_text(reply), 1000)}") if reply else ACCEPTED


def fault_in(reply: dict[str, object]) -> str | None:
    """Return the failure that a JSON object tells of: by the protocol's `fault`, or as other services do."""
    fault, status = reply.get("fault"), reply.get("status")
    if fault is not None and _text(fault).strip():
        return _text(fault)
    says_it_failed = (
        any(reply.get(key) is False for key in ("ok", "success"))
        or any(reply.get(key) for key in ("error", "errors"))
        or (isinstance(status, str) and status.lower() in ("error", "failed"))
    )
    return f"The reply says that the work failed: {_text(reply)}" if says_it_failed else None


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def timed_out(seconds: float) -> Verdict:
    return failed(
        f"Timed out: no complete reply in {seconds:g} s. Raise the worker's timeout_seconds, or have the service "
        "answer first and work afterwards."
    )
