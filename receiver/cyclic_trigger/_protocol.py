"""What goes over the wire: the trigger, its replies, and the beats and the report of background work."""

import hmac
import json
import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

PATH = "/.well-known/cyclic-trigger/go"
REPORT_PATH = "/apis/pulumi-takoform/v1/reports"
BEAT_SECONDS = 30
MAX_BODY_BYTES = 1024
MAX_TIME_LIMIT = 7 * 86_400
_MAX_FAULT_LENGTH = 4000  # Even as \u escapes, this stays under the 64 KiB that a host reads.


class Reply(NamedTuple):
    """The answer to a request on the trigger's route."""

    fault: str | None = None
    header: str | None = None
    """The value of the Cyclic-Trigger header."""

    @property
    def body(self) -> bytes:
        return _json_body(self.fault)

    @property
    def headers(self) -> list[tuple[str, str]]:
        return [
            ("content-type", "application/json"),
            ("content-length", str(len(self.body))),
            ("cache-control", "no-store"),
            *([("cyclic-trigger", self.header)] if self.header else []),
        ]


BUSY = Reply(header="skipped;reason=busy")
STARTED = Reply(header="started")
NOT_FOUND = Reply("Not found.")


def throttled(last_fault: str | None) -> Reply:
    """Make the reply to a call that came too soon. The last run stands in for it, so it gets that run's fault."""
    return Reply(last_fault, "skipped;reason=throttled")


def started_with_ticket(ticket: str, time_limit: float) -> Reply:
    return Reply(header=f'started;ticket="{ticket}";time-limit={math.ceil(time_limit)};beat={BEAT_SECONDS}')


def beat_body(ticket: str) -> bytes:
    return json.dumps({"ticket": ticket, "running": True}).encode()


def report_body(ticket: str, fault: str | None) -> bytes:
    return _json_body(fault, ticket=ticket)


def _json_body(fault: str | None, **keys: str) -> bytes:
    return json.dumps(keys if fault is None else keys | {"fault": fault[:_MAX_FAULT_LENGTH]}).encode()


def refusal(method: str, body: bytes, authorization: str, tokens: Sequence[str]) -> Reply | None:
    """Return the reply to a request that must run nothing, or None for a proper trigger."""
    token = _judge_token(authorization, tokens)
    if method != "POST":
        return Reply("A trigger is a POST.", f"ready;token={token}" if method == "OPTIONS" else None)
    if token == "refused":
        return Reply("The call's bearer token is missing or wrong. Give the worker the receiver's token.")
    if len(body) > MAX_BODY_BYTES:
        return Reply(f"The body is over {MAX_BODY_BYTES} bytes. It must be an empty JSON object: {{}}")
    try:
        payload = json.loads(body)
    except (ValueError, RecursionError):
        return Reply("The body is not JSON. It must be an empty JSON object: {}")
    return None if payload == {} else Reply("A trigger takes no payload. The body must be an empty JSON object: {}")


def _judge_token(authorization: str, tokens: Sequence[str]) -> Literal["none", "accepted", "refused"]:
    if not tokens:
        return "none"
    scheme, _, given = authorization.partition(" ")
    known = given.isascii() and any(hmac.compare_digest(given.strip(), token) for token in tokens)
    return "accepted" if known and scheme.lower() == "bearer" else "refused"
