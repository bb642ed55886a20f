"""Send HTTP requests to one host, with its token and with retries.

A failure is a RefusedError if the host said no, and an UncertainError if the request may have taken effect.
"""

import math
import ssl
import time
import uuid
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

import httpx

from pulumi_takoform.client.errors import RefusedError, TakoformError, UncertainError
from pulumi_takoform.client.replies import Page, Reply
from pulumi_takoform.client.settings import Settings, origin_of
from pulumi_takoform.client.waiting import RETRY_SETTING, Backoff
from pulumi_takoform.text import duration, printable, quote, shorten

MAX_REPLY_BYTES = 64 * 1024 * 1024
_SHORTEST_TIMEOUT_SECONDS = 5.0
_LONGEST_TIMEOUT_SECONDS = 20.0
_WHOLE_REPLY_SECONDS = 60.0
_FIRST_CONTACT_SECONDS = 3.0  # A host that has never answered is more likely mistyped than restarting.
_RETRIED_STATUSES = (408, 429, 500, 502, 503, 504)

T = TypeVar("T")


class _TransientError(UncertainError):
    """A failure that another try of the same request may not meet."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def idempotency_key() -> dict[str, str]:
    """Make the header for one change. A host answers a used key with the old result, and does nothing."""
    return {"Idempotency-Key": str(uuid.uuid4())}


def expected_generation(generation: int) -> dict[str, str]:
    """Make the header by which a host refuses to change a resource that has changed since it was read."""
    return {"Takoform-Expected-Generation": str(generation)}


class Transport:
    """The connections to one host. It is safe to share between threads."""

    def __init__(self, settings: Settings) -> None:
        self.endpoint = settings.endpoint
        self.retry_seconds = settings.retry_seconds
        self.forbidden_advice: str | None = None
        """Added to a refusal with the status 403. Discovery sets it once it knows what kind of host this is."""
        self._settings = settings
        self._has_answered = False
        self._token = settings.token
        self._client = _http_client(secure=settings.endpoint.startswith("https:"))

    def close(self) -> None:
        self._client.close()

    def require_same_origin(self, url: str) -> str:
        """Return a URL from a discovery document. Raises if the token would go to another origin with it."""
        if origin_of(url) != self.endpoint or url.endswith("/"):
            raise TakoformError(
                f"{self.endpoint} advertises its API at {quote(url)}, which is not a plain URL on the same origin, so "
                "nothing was sent there. Use that origin as the endpoint if you trust it. An embedded host behind a "
                "proxy needs --public-url."
            )
        return url

    def request(
        self,
        method: str,
        url: str,
        *,
        query: Mapping[str, str | int] | None = None,
        body: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        expect: tuple[int, ...] = (200,),
        replay_seconds: float = math.inf,
        anonymous: bool = False,
    ) -> Reply:
        """Send a request, and send it again unchanged after each transient failure, until `retry_seconds` have passed.

        A host forgets an idempotency key after `replay_seconds`, so retries also end when half of that has passed.
        """
        limit = min(self.retry_seconds, replay_seconds / 2)
        backoff = Backoff()
        while True:
            remaining = self._retry_limit(limit) - backoff.elapsed
            timeout = min(max(remaining, _SHORTEST_TIMEOUT_SECONDS), _LONGEST_TIMEOUT_SECONDS)
            request = self._client.build_request(method, url, params=query, json=body, headers=headers, timeout=timeout)
            try:
                reply = self._send(request) if anonymous else self._send_with_token(request)
                if reply.status not in expect:
                    raise self._error_for(reply)
                return reply
            except _TransientError as error:
                if not backoff.wait(self._retry_limit(limit), error.retry_after):
                    raise self._out_of_retries(error, limit) from None

    def pages(self, url: str, query: Mapping[str, str | int], model: type[Page[T]]) -> Iterator[Page[T]]:
        """Yield each page of a list. A page is fetched only when it is asked for."""
        cursors: set[str] = set()
        while True:
            page = self.request("GET", url, query=query).parse(model)
            yield page
            if page.next_cursor is None:
                return
            if page.next_cursor in cursors:
                raise UncertainError(f"{self.endpoint} gave the same cursor twice, so its list has no end.")
            cursors.add(page.next_cursor)
            query = {**query, "cursor": page.next_cursor}

    def refusal(self, status: int, code: str, detail: str) -> RefusedError:
        """Make the error for a refusal. It quotes the host, and adds advice if the token may be the cause."""
        if status == 401:
            what = "refused the token" if self._settings.token else "needs a token"
            return RefusedError(f"{self.endpoint} {what} (401). {self._settings.token_advice}", status, code)
        message = f"{self.endpoint} refused ({self.safe_to_show(code)}): {self.safe_to_show(detail)}"
        if status == 403 and self.forbidden_advice:
            message = f"{message.rstrip('.: ')}. {self.forbidden_advice}"
        return RefusedError(message, status, code)

    def safe_to_show(self, text: str) -> str:
        """Return a host's text as one short printable line, without the token."""
        for token in (self._settings.token, self._settings.newer_token):
            if token and len(token) >= 8:  # A very short token is also a word, and hiding that word would reveal it.
                text = text.replace(token, "[token]")
        return printable(shorten(text, 2000))

    def _retry_limit(self, limit: float) -> float:
        return limit if self._has_answered else min(limit, _FIRST_CONTACT_SECONDS)

    def _out_of_retries(self, last: _TransientError, limit: float) -> UncertainError:
        asked = f" It asked for a wait of {duration(last.retry_after)}." if last.retry_after else ""
        advice = (
            f"Retries end after {duration(limit)} ({RETRY_SETTING})."
            if self._has_answered
            else "Is the host running? `takoform-cron serve` starts one."
        )
        return UncertainError(f"{last}{asked} {advice}")

    def _send_with_token(self, request: httpx.Request) -> Reply:
        """Send once with the token. If the host refuses that token, change to the newer one for good."""
        token, newer = self._token, self._settings.newer_token
        if token:
            request.headers["Authorization"] = f"Bearer {token}"
        reply = self._send(request)
        if reply.status != 401 or newer in (None, token):
            return reply
        self._token = newer
        return self._send_with_token(request)

    def _send(self, request: httpx.Request) -> Reply:
        body = bytearray()
        deadline = time.monotonic() + _WHOLE_REPLY_SECONDS
        try:
            response = self._client.send(request, stream=True)
            self._has_answered = True
            try:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES or time.monotonic() > deadline:
                        raise UncertainError(f"{self.endpoint} sent a reply of over 64 MiB, or one that never ends.")
            finally:
                response.close()
        except httpx.RequestError as error:
            cause = self.safe_to_show(str(error)) or type(error).__name__
            if _is_certificate_error(error):
                raise TakoformError(
                    f"The certificate of {self.endpoint} is not trusted, so nothing was sent: {cause}. If a private "
                    "authority signed it, set SSL_CERT_FILE to that authority's PEM file."
                ) from None
            raise _TransientError(f"No answer from {self.endpoint}: {cause.rstrip('.')}.") from None
        return Reply(response.status_code, response.headers, bytes(body))

    def _error_for(self, reply: Reply) -> TakoformError:
        """Make the error for a reply with an unexpected status."""
        code, detail, retryable = reply.problem()
        if reply.status in _RETRIED_STATUSES or code == "resource_busy":
            said = f" ({self.safe_to_show(detail or code)})" if code else ""
            answered = f"{self.endpoint} answered HTTP {reply.status}{said}."
            if not retryable:
                return UncertainError(f"{answered} It says that a retry would not help.")
            return _TransientError(answered, reply.retry_after)
        if reply.status == 401 or (code and reply.status >= 400):
            return self.refusal(reply.status, code, detail)
        if 300 <= reply.status < 400:
            location = self.safe_to_show(reply.headers.get("location", ""))
            return UncertainError(
                f"{self.endpoint} redirects to {quote(location)}. Redirects are not followed, so that the token stays "
                "on the configured origin."
            )
        return UncertainError(
            f"{self.endpoint} answered HTTP {reply.status}, which is no answer that its Host API gives here. "
            "Is a proxy in the way?"
        )


def _http_client(*, secure: bool) -> httpx.Client:
    try:
        return httpx.Client(
            follow_redirects=False,
            trust_env=secure,  # A proxy could read the token of a plain HTTP request.
            verify=secure,  # Loading the root certificates is slow, and plain HTTP never uses them.
        )
    except OSError as error:
        raise TakoformError(f"SSL_CERT_FILE or SSL_CERT_DIR cannot be loaded: {error.strerror}.") from None
    except ImportError:
        raise TakoformError('The environment names a SOCKS proxy, which needs: pip install "httpx[socks]".') from None
    except (httpx.InvalidURL, ValueError):  # The error is not quoted, because a proxy's URL may hold a password.
        raise TakoformError(
            "HTTPS_PROXY, HTTP_PROXY, ALL_PROXY or NO_PROXY cannot be read. A proxy is a URL such as "
            "http://proxy:3128, and NO_PROXY takes an IPv6 address without brackets."
        ) from None


def _is_certificate_error(error: BaseException | None) -> bool:
    return isinstance(error, ssl.SSLCertVerificationError) or (
        error is not None and _is_certificate_error(error.__cause__ or error.__context__)
    )
