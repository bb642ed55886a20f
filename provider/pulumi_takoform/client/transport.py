"""HTTP to one origin: the token, retries, and the line between a refusal and an answer that proves nothing."""

import json
import math
import ssl
import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import httpx
import stamina
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from pulumi_takoform.client.errors import RefusedError, TakoformError, UncertainError
from pulumi_takoform.client.settings import Settings, origin_of
from pulumi_takoform.form.problems import summary_of
from pulumi_takoform.retry_after import seconds_to_wait
from pulumi_takoform.text import printable, quote

MAX_REPLY_BYTES = 64 * 1024 * 1024
_REQUEST_SECONDS = 20.0
_FIRST_CONTACT_SECONDS = 3.0  # A host that has never answered is more likely mistyped than restarting.
_FIRST_WAIT, _LONGEST_WAIT = 0.1, 4.0
_POLL_SECONDS = 0.25
_TRANSIENT = (408, 429, 500, 502, 503, 504)

# Or each retry is logged: as a diagnostic under Pulumi, and on standard output if structlog is installed.
stamina.instrumentation.set_on_retry_hooks([])

M = TypeVar("M", bound=BaseModel)


class Wire(BaseModel):
    """The part of a reply that we rely on. A host may add to it."""

    model_config = ConfigDict(alias_generator=to_camel, frozen=True)


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    body: bytes

    def parse(self, model: type[M]) -> M:
        try:
            return model.model_validate_json(self.body)
        except ValidationError as error:
            raise unknown_shape(error) from None

    @property
    def retry_after(self) -> float | None:
        return seconds_to_wait(self.headers)


class _TransientError(UncertainError):
    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def unknown_shape(error: ValidationError) -> UncertainError:
    return UncertainError(f"The host's answer has a shape that this release does not know. {summary_of(error, 3)}")


def idempotency_key() -> dict[str, str]:
    """New for each change: a host answers a used key with the old result, and does nothing."""
    return {"Idempotency-Key": str(uuid.uuid4())}


class Transport:
    """Safe to share between threads."""

    def __init__(self, settings: Settings) -> None:
        self.endpoint = settings.endpoint
        self.retry_seconds = settings.retry_seconds
        self._settings = settings
        self._answered = False
        self._token = settings.token
        self._client = _client(secure=settings.endpoint.startswith("https:"))

    def close(self) -> None:
        self._client.close()

    def advertised(self, url: str) -> str:
        """A URL from a discovery document, once it is known to be on this origin."""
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
        """The same request, key and all, until the host gives a lasting answer or the deadline comes.

        A host forgets a key after `replay_seconds`, so retries stop well before that.
        """
        started = time.monotonic()
        deadline = min(self.retry_seconds, replay_seconds / 2)

        def remaining() -> float:
            patience = deadline if self._answered else min(deadline, _FIRST_CONTACT_SECONDS)
            return started + patience - time.monotonic()

        def backoff(error: BaseException) -> bool | float:
            if not isinstance(error, _TransientError) or remaining() <= max(error.retry_after or 0, 0):
                return False
            if error.retry_after and error.retry_after > 0:
                return error.retry_after
            # Near the deadline, keep doubling, but never past it.
            return remaining() > _LONGEST_WAIT or min(remaining(), max(time.monotonic() - started, _FIRST_WAIT))

        try:
            for attempt in stamina.retry_context(
                on=backoff,
                attempts=None,
                timeout=3600,
                wait_initial=_FIRST_WAIT,
                wait_max=_LONGEST_WAIT,
                wait_jitter=0.1,
            ):
                with attempt:
                    timeout = min(max(remaining(), 5), _REQUEST_SECONDS)
                    request = self._client.build_request(
                        method, url, params=query, json=body, headers=headers, timeout=timeout
                    )
                    reply = self._send(request) if anonymous else self._send_with_token(request)
                    if reply.status not in expect:
                        raise self._failure(reply)
        except _TransientError as error:
            asked = f" It asked for a wait of {error.retry_after:.0f} s." if error.retry_after else ""
            advice = (
                f"Retries end after {deadline:g} s (takoform:retrySeconds, TAKOFORM_RETRY_SECONDS)."
                if self._answered
                else "Is the host running? `takoform-cron serve` starts one."
            )
            raise UncertainError(f"{error}{asked} {advice}") from None
        return reply

    def pause(self, reply: Reply, since: float, waiting_for: str) -> None:
        """Wait between two polls for as long as the host asks, unless that passes the deadline."""
        seconds = max(reply.retry_after or 0, _POLL_SECONDS)
        waited = time.monotonic() - since
        if waited + seconds > self.retry_seconds:
            raise UncertainError(
                f"{self._shown(waiting_for)} on {self.endpoint} is unfinished after {waited:.0f} s. The next look is "
                f"due in {seconds:g} s, which is past the limit of {self.retry_seconds:g} s (takoform:retrySeconds, "
                "TAKOFORM_RETRY_SECONDS). It may still finish."
            )
        time.sleep(seconds)

    def refusal(self, status: int, code: str, detail: str) -> RefusedError:
        """In the host's words, which is all that most refusals need."""
        if status == 401:
            sent = "refused the token" if self._settings.token else "needs a token"
            return RefusedError(f"{self.endpoint} {sent} (401). {self._settings.token_advice}", status, code)
        return RefusedError(f"{self.endpoint} refused ({self._shown(code)}): {self._shown(detail)}", status, code)

    def _send_with_token(self, request: httpx.Request) -> Reply:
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
        give_up = time.monotonic() + 3 * _REQUEST_SECONDS
        try:
            response = self._client.send(request, stream=True)
            self._answered = True
            try:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES or time.monotonic() > give_up:
                        raise UncertainError(f"{self.endpoint} sent a reply of over 64 MiB, or one that never ends.")
            finally:
                response.close()
        except httpx.RequestError as error:
            cause = self._shown(str(error)) or type(error).__name__
            if _is_untrusted(error):
                raise TakoformError(
                    f"The certificate of {self.endpoint} is not trusted, so nothing was sent: {cause}. If a private "
                    "authority signed it, set SSL_CERT_FILE to that authority's PEM file."
                ) from None
            raise _TransientError(f"No answer from {self.endpoint}: {cause.rstrip('.')}.") from None
        return Reply(response.status_code, response.headers, bytes(body))

    def _failure(self, reply: Reply) -> TakoformError:
        code, detail, retryable = _problem(reply.body)
        if reply.status in _TRANSIENT or code == "resource_busy":
            said = f" ({self._shown(detail or code)})" if code else ""
            answered = f"{self.endpoint} answered HTTP {reply.status}{said}."
            if not retryable:
                return UncertainError(f"{answered} It says that a retry would not help.")
            return _TransientError(answered, reply.retry_after)
        if reply.status == 401 or (code and reply.status >= 400):
            return self.refusal(reply.status, code, detail)
        if 300 <= reply.status < 400:
            return UncertainError(
                f"{self.endpoint} redirects to {quote(self._shown(reply.headers.get('location', '')))}. Redirects are "
                "not followed, so that the token stays on the configured origin."
            )
        return UncertainError(
            f"{self.endpoint} answered HTTP {reply.status}, which is no answer that its Host API gives here. "
            "Is a proxy in the way?"
        )

    def _shown(self, text: str) -> str:
        for token in (self._settings.token, self._settings.newer_token):
            if token and len(token) >= 8:  # A very short one is also a word, and hiding that would spell it out.
                text = text.replace(token, "[token]")
        return printable(text[:2000])


def _client(*, secure: bool) -> httpx.Client:
    try:
        return httpx.Client(
            follow_redirects=False,
            trust_env=secure,  # A proxy would read a plain request's token.
            verify=secure,  # Loading the root certificates is slow, and a plain origin never uses them.
        )
    except OSError as error:
        raise TakoformError(f"SSL_CERT_FILE or SSL_CERT_DIR cannot be loaded: {error.strerror}.") from None
    except ImportError:
        raise TakoformError('The environment names a SOCKS proxy, which needs: pip install "httpx[socks]".') from None
    except (httpx.InvalidURL, ValueError):  # Not quoted, since a proxy's URL may hold a password.
        raise TakoformError(
            "HTTPS_PROXY, HTTP_PROXY, ALL_PROXY or NO_PROXY cannot be read. A proxy is a URL such as "
            "http://proxy:3128, and NO_PROXY takes an IPv6 address without brackets."
        ) from None


def _is_untrusted(error: BaseException | None) -> bool:
    return isinstance(error, ssl.SSLCertVerificationError) or (
        error is not None and _is_untrusted(error.__cause__ or error.__context__)
    )


def _problem(body: bytes) -> tuple[str, str, bool]:
    """The code and detail of a v2 problem or a v1 error, empty for any other body, and whether it allows a retry."""
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        return "", "", True
    match document:
        case {"type": "about:blank", "code": str(code)}:
            return code, str(document.get("detail") or document.get("title") or ""), True
        case {"error": {"code": str(code), "message": str(message)} as error}:
            return code, message, error.get("retryable") is not False
    return "", "", True
