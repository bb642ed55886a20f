"""Tell the host how background work ended."""

import time
import urllib.request
from collections import deque
from collections.abc import Callable
from http.client import HTTPException, HTTPResponse
from threading import main_thread

from cyclic_trigger._protocol import REPORT_PATH, body_of
from cyclic_trigger._work import log

STOP_SECONDS = 20
"""How long a report that does not get through can hold up a stop. Servers and containers usually allow 30."""
_RETRY_SECONDS = 3600
_FIRST_GAP_SECONDS = 0.1
_TRY_SECONDS = 4  # Both a try's time-out and the longest gap between two tries' starts.
_MAX_WAITING = 100  # Each has a thread, and a caller that is not the host leaves a ticket that it will never know.


class _EveryStatus(urllib.request.HTTPErrorProcessor):
    """Hands back each reply as it is, so a redirect to a login page cannot pass for a delivery."""

    def http_response(self, request: urllib.request.Request, response: HTTPResponse) -> HTTPResponse:
        return response

    https_response = http_response


class Reporter:
    def __init__(self, report_to: str, clock: Callable[[], float]) -> None:
        self._url = report_to.rstrip("/") + REPORT_PATH
        self._clock = clock
        self._newest: deque[str] = deque(maxlen=_MAX_WAITING)

    def deliver(self, ticket: str, fault: str | None) -> None:
        """Blocks until the host has the report, or there is no more hope of that."""
        self._newest.append(ticket)
        since, gap, warned = self._clock(), _FIRST_GAP_SECONDS, False
        while True:
            next_try = time.monotonic() + gap
            if (problem := self._try(ticket, fault)) is None:
                return
            patience = _RETRY_SECONDS if main_thread().is_alive() else STOP_SECONDS
            if self._clock() - since >= patience or ticket not in self._newest:
                self._log_loss(problem)
                return
            if gap == _TRY_SECONDS and not warned:  # Not at once: a quick job often beats its own ticket to the host.
                log.warning("The report to %s has not got through, and is being tried again: %s", self._url, problem)
                warned = True
            time.sleep(max(0, next_try - time.monotonic()))
            gap = min(2 * gap, _TRY_SECONDS)

    def deliver_once(self, ticket: str, fault: str) -> None:
        """For a process that is about to end."""
        if problem := self._try(ticket, fault):
            self._log_loss(problem)

    def _try(self, ticket: str, fault: str | None) -> str | None:
        """Returns the problem, if another try could go better."""
        headers = {"Content-Type": "application/json", "User-Agent": "cyclic-trigger"}
        request = urllib.request.Request(self._url, body_of(fault, ticket=ticket), headers)
        try:
            with urllib.request.build_opener(_EveryStatus).open(request, timeout=_TRY_SECONDS) as reply:
                status = reply.status
        except (OSError, HTTPException) as error:
            return repr(error)
        if status == 404:
            return "HTTP 404. Either report_to is wrong, or the call did not come from that host."
        if status in (408, 429) or status >= 500:
            return f"HTTP {status}"
        if status not in (200, 409):
            self._log_loss(f"HTTP {status}. The host may be too old to take reports, or behind a login or a redirect.")
        return None

    def _log_loss(self, problem: str) -> None:
        log.error("The report to %s was not delivered: %s", self._url, problem)
