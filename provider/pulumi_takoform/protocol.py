"""The caller's side of the cyclic trigger protocol: what to send, and what a reply means."""

import json
from enum import StrEnum
from typing import NamedTuple

from pulumi_takoform.text import quote

PATH = "/.well-known/cyclic-trigger/go"
BODY = b"{}"
HEADERS = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
MAX_REPLY_BYTES = 64 * 1024


class Outcome(StrEnum):
    RUNNING = "running"
    ACCEPTED = "accepted"
    FAULT = "fault"
    FAILED = "failed"
    MISSED = "missed"
    INTERRUPTED = "interrupted"


class Verdict(NamedTuple):
    outcome: Outcome
    detail: str = ""


ACCEPTED = Verdict(Outcome.ACCEPTED)
_NO_ROUTE = f"Serve POST {PATH} there, or correct the worker's url."
_NO_LOGIN = "The call carries no credentials, so exempt this path from login and CSRF checks."
_REMEDIES = {401: _NO_LOGIN, 403: _NO_LOGIN, 404: _NO_ROUTE, 405: _NO_ROUTE}


def trigger_url(base: str) -> str:
    return base.rstrip("/") + PATH


def failed(detail: str) -> Verdict:
    return Verdict(Outcome.FAILED, detail)


def judge_status(status: int, location: str | None) -> Verdict:
    """The verdict on any status but 200, whose body does not matter."""
    if 300 <= status < 400:
        return failed(
            f"HTTP {status}, a redirect to {quote(location or '', 500)}. Redirects are never followed: "
            "set the worker's url to the address that answers, and exempt this path from redirects."
        )
    remedy = "See the service's log. " if status >= 500 else ""
    remedy += _REMEDIES.get(status, 'The protocol answers 200, with {} or {"fault": "..."}.')
    return failed(f"HTTP {status}. {remedy}")


def judge_body(body: bytes) -> Verdict:
    """The verdict on a 200 reply. Read one byte past MAX_REPLY_BYTES, and no more, before you ask."""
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
    fault = reply.get("fault")
    if fault is None or (isinstance(fault, str) and not fault.strip()):
        return ACCEPTED
    return Verdict(Outcome.FAULT, fault if isinstance(fault, str) else json.dumps(fault))


def timed_out(seconds: float) -> Verdict:
    return failed(
        f"Timed out: no complete reply in {seconds:g} s. Raise the worker's timeout_seconds, or have the service "
        "answer first and work afterwards."
    )
