"""One run of background work, as the host hears of it: a ticket, then beats, then a report."""

import os
import secrets
import threading

from cyclic_trigger import _work
from cyclic_trigger._protocol import STARTED, started_with_ticket
from cyclic_trigger._reporter import Reporter


class BackgroundRun:
    """Speaks to the host for one run. With no reporter, the host hears only that the work has started.

    Only the process that began the run speaks for it. A child that is forked meanwhile inherits this object, and the
    child's exit is not the end of the work.
    """

    def __init__(self, reporter: Reporter | None, time_limit: float) -> None:
        self._reporter = reporter
        self._ticket = secrets.token_urlsafe(24)
        self._process_id = os.getpid()
        self._stop_beats = threading.Event()
        self.reply = started_with_ticket(self._ticket, time_limit) if reporter else STARTED

    def start_beats(self) -> None:
        """Beat from a thread that does nothing else, so that the work, the beats and the report never wait for another.

        It is a daemon: it goes on while an exiting process waits for the work, and never holds up the exit itself.
        """
        if self._reporter:
            arguments = (self._stop_beats, self._ticket)
            threading.Thread(
                target=self._reporter.beat_until, args=arguments, name="cyclic-trigger-beats", daemon=True
            ).start()

    def stop_beats(self) -> None:
        self._stop_beats.set()

    def report(self, fault: str | None) -> None:
        """Deliver the work's result. Beats go on meanwhile, so that the host does not take finished work for dead."""
        if os.getpid() != self._process_id:
            return
        try:
            if self._reporter:
                self._reporter.deliver(self._ticket, fault)
        finally:
            self.stop_beats()

    def report_cut_short(self) -> None:
        """Log that the process is ending before the work has, and try once to tell the host."""
        if os.getpid() != self._process_id:
            return
        fault = _work.log_stop()
        if self._reporter:
            self._reporter.deliver_once(self._ticket, fault)
