"""What a reply or a report means in the cyclic trigger protocol."""

import re
from typing import TypeGuard, cast

import http_sf

from pulumi_takoform.evidence.excerpts import start_of, words_of
from pulumi_takoform.evidence.headers import location
from pulumi_takoform.evidence.json_reply import JsonReply, as_text, read_json
from pulumi_takoform.evidence.reply import Reply
from pulumi_takoform.protocol import (
    ACCEPTED,
    MAX_REPLY_BYTES,
    PATH,
    REPLY_HEADER,
    THROTTLED,
    TICKET_PATTERN,
    UNREPORTED,
    Outcome,
    Promise,
    Verdict,
    failed,
)
from pulumi_takoform.text import quote

_HEADER = REPLY_HEADER.lower()
_MAX_TIME_LIMIT = 7 * 86_400
_MAX_BEAT_SECONDS = 60
_NO_ROUTE = f"Serve POST {PATH} there, or correct the worker's url."
_NO_LOGIN = "Give the worker the token or headers that the service wants, or exempt this path from login and CSRF."
_SKIP_REASONS = {
    "busy": "The receiver was still busy with earlier work, and started none.",
    "throttled": THROTTLED,
}
_REMEDIES = {401: _NO_LOGIN, 403: _NO_LOGIN, 404: _NO_ROUTE, 405: _NO_ROUTE}


def failed_with_words(cause: str, reply: Reply) -> Verdict:
    """Fail a run for `cause`, and show what the reply said."""
    words = words_of(reply)
    return failed(f"{cause} The reply was: {words}" if words else cause)


def judge_reply(reply: Reply) -> Verdict:
    """Judge an HttpWorker's reply, of which no more than MAX_REPLY_BYTES need have been read."""
    if reply.status != 200:
        return _judge_status(reply)
    if reply.text == "{}" and _HEADER not in reply.headers:
        return ACCEPTED
    if reply.size > MAX_REPLY_BYTES:
        return failed(
            f"HTTP 200, but the reply is over {MAX_REPLY_BYTES // 1024} KiB. Answer {{}}, with no results in it."
        )
    if (said := read_json(reply)) is None or not said.is_object:
        is_page = reply.text.lstrip().startswith("<")
        remedy = f"Is it a login or catch-all page? {_NO_LOGIN}" if is_page else "Answer {}."
        return failed_with_words(f"HTTP 200, but the reply is not a JSON object. {remedy}", reply)
    verdict = stated_failure(said) or judge_header(reply) or counted_failure(said) or ACCEPTED
    others = {key: value for key, value in said.members.items() if key.lower() != "fault"}
    if verdict.outcome is Outcome.FAULT or not others:
        return verdict
    also = f"The reply also had: {start_of(as_text(others), 1000, reply.hide)}"
    return verdict._replace(detail=f"{verdict.detail} {also}".lstrip())


def _judge_status(reply: Reply) -> Verdict:
    status = reply.status
    if 300 <= status < 400:
        return failed(
            f"HTTP {status}, a redirect to {location(reply)}. Redirects are never followed: "
            "set the worker's url to the address that answers, and exempt this path from redirects."
        )
    remedy = "See the service's log. " if status >= 500 else ""
    remedy += _REMEDIES.get(status, 'The protocol answers 200, with {} or {"fault": "..."}.')
    return failed_with_words(f"HTTP {status}. {remedy}", reply)


def stated_failure(said: JsonReply) -> Verdict | None:
    """Judge JSON that says it failed: by the protocol's `fault`, or as other services do."""
    if said.fault is not None:
        return Verdict(Outcome.FAULT, said.fault)
    if said.says_it_failed:
        return Verdict(Outcome.FAULT, f"The reply says that the work failed: {as_text(said.members)}")
    return None


def counted_failure(said: JsonReply) -> Verdict | None:
    """Judge JSON that counts failures, and does not say that it succeeded in spite of them."""
    if said.counts_failures and not said.says_it_succeeded:
        return Verdict(Outcome.FAULT, f"The reply counts failures: {as_text(said.members)}")
    return None


def judge_report(fault: object) -> Verdict:
    if fault is None:
        return ACCEPTED
    text = as_text(fault)
    return Verdict(Outcome.FAULT, text if text.strip() else "The report has a fault with no text.")


def readiness_problem(reply: Reply, *, has_token: bool) -> str | None:
    """Say why a reply to OPTIONS does not prove that a receiver is there, and takes the worker's token."""
    word, parameters = _parse_header(reply.headers.get(_HEADER, ""))
    token = parameters.get("token") if (reply.status, word) == (200, "ready") else None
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
        f"OPTIONS got HTTP {reply.status}, and not a 200 with the header {REPLY_HEADER}: ready. Is the url right, "
        "the receiver recent enough, and does any proxy let OPTIONS through?"
    )


def _parse_header(value: str) -> tuple[str, dict[str, object]]:
    """Return the header's word and its parameters, with a token as text. Both are empty if it is malformed."""
    try:
        word, parameters = cast(tuple[object, dict[str, object]], http_sf.parse(value.encode(), tltype="item"))
    except ValueError:
        return "", {}
    tokens = {name: str(token) for name, token in parameters.items() if isinstance(token, http_sf.Token)}
    return str(word), parameters | tokens


def judge_header(reply: Reply) -> Verdict | None:
    """Judge a reply by its REPLY_HEADER, if it has one."""
    if _HEADER not in reply.headers:
        return None
    word, parameters = _parse_header(reply.headers[_HEADER])
    if word == "skipped":
        reason = str(parameters.get("reason", ""))
        other_reason = f"The receiver started no work: {quote(start_of(reason, 150, reply.hide))}."
        return Verdict(Outcome.SKIPPED, _SKIP_REASONS.get(reason, other_reason))
    if word == "started" and not parameters.keys() & {"ticket", "time-limit"}:
        return Verdict(Outcome.ACCEPTED, UNREPORTED)
    ticket, seconds, beat = parameters.get("ticket"), parameters.get("time-limit"), parameters.get("beat")
    has_ticket = isinstance(ticket, str) and re.fullmatch(TICKET_PATTERN, ticket)
    beat_is_valid = beat is None or _is_seconds(beat, _MAX_BEAT_SECONDS)
    if word == "started" and has_ticket and _is_seconds(seconds, _MAX_TIME_LIMIT) and beat_is_valid:
        detail = f"The work started in the background, and has {seconds} s to report its end."
        return Verdict(Outcome.RUNNING, detail, Promise(str(ticket), seconds, beats=beat is not None))
    return failed(  # The header is not quoted, as it may hold a ticket.
        f"HTTP {reply.status}, but its {REPLY_HEADER} header is malformed, so the work's result is unknown. Send "
        f'skipped, started, or started;ticket="<22 to 128 URL-safe characters>";time-limit=<1 to {_MAX_TIME_LIMIT}>, '
        f"to which you can add ;beat=<1 to {_MAX_BEAT_SECONDS}>."
    )


def _is_seconds(value: object, most: int) -> TypeGuard[int]:
    return type(value) is int and 1 <= value <= most
