"""Why a request got no whole reply, and how far it got. Only one that surely never left counts as unsent."""

import re

import pycurl

from pulumi_takoform import protocol
from pulumi_takoform.evidence.compression import CompressionError
from pulumi_takoform.host.firing.attempts import Reach
from pulumi_takoform.protocol import Outcome, Verdict, failed
from pulumi_takoform.text import printable

MALFORMED = "its host or port is malformed."
UNTRUSTED = (pycurl.E_PEER_FAILED_VERIFICATION, pycurl.E_SSL_CACERT_BADFILE)
_FROZEN_SECONDS = 2.0
_FROZEN = Verdict(
    Outcome.INTERRUPTED,
    "The host was frozen or overloaded past the call's time-out, and found no reply afterwards. The work may have run.",
)
_REFUSED_BY_TLS = re.compile("SSL routines(?!.*unexpected eof)")  # As opposed to a connection that was only dropped.
_RESENDING_REFUSED = (pycurl.E_ABORTED_BY_CALLBACK, pycurl.E_COULDNT_CONNECT)


class RequestError(Exception):
    """Its detail may quote the service, and may still have secrets in it."""

    def __init__(self, verdict: Verdict, reach: Reach) -> None:
        super().__init__()
        self.verdict, self.reach = verdict, reach


def not_called(problem: str) -> RequestError:
    return RequestError(failed(f"The url was not called: {problem}"), Reach.NOT_CALLED)


def no_connection(origin: str, cause: str) -> RequestError:
    detail = f"No connection to {origin}: {printable(cause)}. Is the service running, and the url right?"
    return RequestError(failed(detail), Reach.NO_CONNECTION)


def timed_out(timeout_seconds: float, seconds_late: float) -> RequestError:
    verdict = _FROZEN if seconds_late > _FROZEN_SECONDS else protocol.timed_out(timeout_seconds)
    return RequestError(verdict, Reach.NO_REPLY)


def unreadable(status: int, error: CompressionError) -> RequestError:
    return RequestError(failed(f"HTTP {status}, but the reply {error}."), Reach.NO_REPLY)


def untrusted(message: str) -> RequestError:
    return _tls_failed(message, "needs a certificate that this host trusts, with its name as an alternative name")


def before_sending(origin: str, code: int, message: str, os_error: str | None) -> RequestError:
    """Explain an error of libcurl that came before the request left."""
    if code == pycurl.E_SSL_CONNECT_ERROR and _REFUSED_BY_TLS.search(message):
        return _tls_failed(message, "may speak plain http:// there")
    if code == pycurl.E_URL_MALFORMAT:
        return not_called(MALFORMED)
    return no_connection(origin, "it timed out" if code == pycurl.E_OPERATION_TIMEDOUT else os_error or message)


def _tls_failed(message: str, advice: str) -> RequestError:
    return RequestError(failed(f"TLS failed: {printable(message)}. The service {advice}."), Reach.NOT_CALLED)


def after_sending(code: int, message: str) -> RequestError:
    """Explain an error of libcurl that came once the request may have left."""
    cause = "it was closed with no reply" if code in _RESENDING_REFUSED else printable(message)
    detail = f"The connection broke, or the reply was not HTTP: {cause}. The work may have run. See the service's log."
    return RequestError(failed(detail), Reach.NO_REPLY)
