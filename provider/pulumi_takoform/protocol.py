"""The caller's side of the cyclic trigger protocol: what to send, and the outcomes that a call can have."""

from enum import StrEnum
from typing import NamedTuple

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
UNREPORTED = "The work only started, in the background. Its result is unknown, as the receiver has no report_to."


def trigger_url(base: str) -> str:
    return base.rstrip("/") + PATH


def failed(detail: str) -> Verdict:
    return Verdict(Outcome.FAILED, detail)


def timed_out(seconds: float) -> Verdict:
    return failed(
        f"Timed out: no complete reply in {seconds:g} s. Raise the worker's timeout_seconds, or have the service "
        "answer first and work afterwards."
    )
