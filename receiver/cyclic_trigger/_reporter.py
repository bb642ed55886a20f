"""Tell the host that background work is still running, and then how it ended."""

import threading
import time
import urllib.request
from collections import deque
from collections.abc import Callable
from http.client import HTTPException, HTTPResponse
from typing import NamedTuple

from cyclic_trigger._protocol import BEAT_SECONDS, REPORT_PATH, beat_body, report_body
from cyclic_trigger._work import log

STOP_SECONDS = 20
"""How long a report that does not get through can hold up a stop. Servers and containers usually allow 30."""
_RETRY_SECONDS = 3600
_FIRST_GAP_SECONDS = 0.1
_TRY_SECONDS = 4  # Both a request's time-out and the longest gap between the starts of two tries of a report.
_MAX_WAITING = 100  # Each has its threads, and a caller that is not the host leaves a ticket that it will never know.


class _Answer(NamedTuple):
    """What came of one request to the host."""

    status: int | None
    """The HTTP status, or None if there was no reply."""
    problem: str | None
    """Why the host did not take the request, or None if it did."""

    @property
    def worth_retrying(self) -> bool:
        return self.status is None or self.status in (404, 408, 429) or self.status >= 500


class _EveryStatus(urllib.request.HTTPErrorProcessor):
    """Hands back each reply as it is, so a redirect to a login page cannot pass for a delivery."""

    def http_response(self, request: urllib.request.Request, response: HTTPResponse) -> HTTPResponse:
        return response

    https_response = http_response


class Reporter:
    """Sends one receiver's beats and reports. Each method blocks, so call it from a thread that can wait."""

    def __init__(self, report_to: str, clock: Callable[[], float]) -> None:
        self._url = report_to.rstrip("/") + REPORT_PATH
        self._clock = clock
        self._newest_tickets: deque[str] = deque(maxlen=_MAX_WAITING)

    def beat_until(self, stop: threading.Event, ticket: str) -> None:
        """Send beats until `stop` is set or the host has the run's result. A beat that fails is not sent again."""
        next_beat, failing = time.monotonic() + BEAT_SECONDS, False
        while not stop.wait(next_beat - time.monotonic()):
            next_beat = time.monotonic() + BEAT_SECONDS
            answer = self._post(beat_body(ticket))
            if answer.status == 409:
                return
            if answer.problem and not failing:
                log.warning("Beats are not getting through to %s. The work goes on. %s", self._url, answer.problem)
            failing = answer.problem is not None

    def deliver(self, ticket: str, fault: str | None) -> None:
        """Send a report, and try again until the host has it or there is no more hope of that."""
        self._newest_tickets.append(ticket)
        first_try, gap, warned = self._clock(), _FIRST_GAP_SECONDS, False
        while True:
            next_try = time.monotonic() + gap
            answer = self._post(report_body(ticket, fault))
            if not answer.worth_retrying or self._should_give_up(ticket, first_try):
                self._log_if_lost(answer)
                return
            if (
                gap == _TRY_SECONDS and not warned
            ):  # Not at once: a quick job often ends before the host has its ticket.
                log.warning(
                    "The report to %s has not got through, and is being tried again: %s", self._url, answer.problem
                )
                warned = True
            time.sleep(max(0, next_try - time.monotonic()))
            gap = min(2 * gap, _TRY_SECONDS)

    def deliver_once(self, ticket: str, fault: str) -> None:
        """Send a report with no second try, for a process that is about to end."""
        self._log_if_lost(self._post(report_body(ticket, fault)))

    def _should_give_up(self, ticket: str, first_try: float) -> bool:
        patience = _RETRY_SECONDS if threading.main_thread().is_alive() else STOP_SECONDS
        return self._clock() - first_try >= patience or ticket not in self._newest_tickets

    def _post(self, body: bytes) -> _Answer:
        headers = {"Content-Type": "application/json", "User-Agent": "cyclic-trigger"}
        request = urllib.request.Request(self._url, body, headers)
        try:
            with urllib.request.build_opener(_EveryStatus).open(request, timeout=_TRY_SECONDS) as reply:
                return _Answer(reply.status, _problem_with(reply.status))
        except (OSError, HTTPException) as error:
            return _Answer(None, repr(error))

    def _log_if_lost(self, answer: _Answer) -> None:
        if answer.problem:
            log.error("The report to %s was not delivered: %s", self._url, answer.problem)


def _problem_with(status: int) -> str | None:
    if status in (200, 409):
        return None
    if status == 404:
        return "HTTP 404. Either report_to is wrong, or the call did not come from that host."
    if status in (408, 429) or status >= 500:
        return f"HTTP {status}"
    return f"HTTP {status}. The host may be too old to take it, or behind a login or a redirect."
