"""Group failures into problems. The page, `status` and alerts all go by `problems_among`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from pulumi_takoform.digests import digest
from pulumi_takoform.protocol import Outcome

LATE = "late"
"""Stands for the outcome of a run that is still being retried, and for so long that its trigger is failing."""
OF_THE_HOST = (Outcome.MISSED.value, Outcome.INTERRUPTED.value)
"""The outcomes that the host causes, and not a service."""

_OUTAGE_GAP_SECONDS = 300
"""A host that is back records what it missed at once. What it records this much later is from another outage."""
_WORDS_OF_A_KIND = 20


class Failure(NamedTuple):
    """What went wrong with one trigger, or with several in just the same way."""

    members: Sequence[int]
    """The ids by which the caller knows them."""
    service: str | None
    outcome: str
    """That of the run. For one that is being retried, it is `running` or LATE."""
    detail: str
    at: float
    """When the run went wrong."""
    since: float
    """When the trigger began to fail."""


class Problem(NamedTuple):
    key: str
    """It stays the same while triggers join and leave."""
    members: list[int]
    """In ascending order."""
    service: str | None
    """None if the host was the cause."""
    outcome: str
    cause: str
    """The gist of one of its latest failures."""
    since: float


def problems_among(failures: Iterable[Failure]) -> list[Problem]:
    """Return a problem for each service and kind of cause, and for each outage of the host.

    The largest comes first, and those that are only being retried last.
    """
    alike = defaultdict[tuple[object, ...], list[Failure]](list)
    outage_began = outage_seen = float("-inf")
    for failure in sorted(failures, key=lambda failure: failure.at):
        where: object = failure.service or failure.members[0]
        if failure.outcome in OF_THE_HOST:
            outage_began = failure.at if failure.at - outage_seen > _OUTAGE_GAP_SECONDS else outage_began
            outage_seen, where = failure.at, int(outage_began // _OUTAGE_GAP_SECONDS)
        alike[where, str(failure.outcome), _kind_of_cause(failure.outcome, failure.detail)].append(failure)
    found = [_problem(digest(repr(key))[:16], group) for key, group in alike.items()]
    return sorted(found, key=lambda p: (p.outcome == Outcome.RUNNING, -len(p.members), p.members[0]))


def gist(detail: str) -> str:
    """Return the part of a run's detail that gives the cause. Of a traceback, that is its last line."""
    return detail.strip().rpartition("\n")[2].strip() if "Traceback" in detail else detail


def _problem(key: str, oldest_first: Sequence[Failure]) -> Problem:
    latest = oldest_first[-1]
    return Problem(
        key,
        members=sorted(member for failure in oldest_first for member in failure.members),
        service=None if latest.outcome in OF_THE_HOST else latest.service,
        outcome=latest.outcome,
        cause=gist(latest.detail),
        since=min(failure.since for failure in oldest_first),
    )


@lru_cache(maxsize=16_384)
def _kind_of_cause(outcome: str, detail: str) -> str:
    """Return what stays the same when one cause hits many jobs.

    A fault is in the service's words, so that is those words, without the ones that look like numbers, paths or names.
    Any other detail is the host's, and its first clause says what happened.
    """
    if outcome != Outcome.FAULT and (status := re.match(r"HTTP \d{3}", detail)):
        return status[0]
    said = gist(detail).strip().partition("\n")[0] if outcome == Outcome.FAULT else re.split(r"[.:]\s", detail)[0]
    words = (word.rstrip(".") for word in re.findall(r"[\w./-]+", said))
    return " ".join([word for word in words if word.isalpha()][:_WORDS_OF_A_KIND])
