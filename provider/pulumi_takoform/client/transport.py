"""HTTP to one origin: the token, retries, and the line between a refusal and an answer that proves nothing."""

import json
import logging
import math
import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import httpx
import stamina
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from pulumi_takoform.client.errors import RefusedError, TakoformError, UncertainError
from pulumi_takoform.client.settings import Settings, origin_of
from pulumi_takoform.form.problems import summary_of
from pulumi_takoform.text import printable, quote

MAX_REPLY_BYTES = 64 * 1024 * 1024
_REQUEST_SECONDS = 20.0
_FIRST_CONTACT_SECONDS = 3.0  # A host that has never answered is more likely mistyped than restarting.
_FIRST_WAIT, _LONGEST_WAIT = 0.1, 4.0
_POLL_SECONDS = 0.25
_TRANSIENT = (408, 429, 500, 502, 503, 504)

logging.getLogger("stamina").addHandler(logging.NullHandler())  # Or Pulumi shows each retry as a diagnostic.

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
        value = self.headers.get("retry-after", "").strip()
        try:
            return float(value) if value.isdigit() else parsedate_to_datetime(value).timestamp() - time.time()
        except ValueError:
            return None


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
        secure = settings.endpoint.startswith("https:")
        self._client = httpx.Client(
            headers={"Authorization": f"Bearer {settings.token}"} if settings.token else {},
            follow_redirects=False,
            trust_env=secure,  # A proxy would read a plain request's token.
            verify=secure,  # Loading the root certificates is slow, and a plain origin never uses them.
        )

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
                    reply = self._send(request)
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
        if time.monotonic() + seconds > since + self.retry_seconds:
            raise UncertainError(
                f"{waiting_for} on {self.endpoint} did not finish within {self.retry_seconds:g} s "
                "(takoform:retrySeconds, TAKOFORM_RETRY_SECONDS). It may still finish."
            )
        time.sleep(seconds)

    def refusal(self, status: int, code: str, detail: str) -> RefusedError:
        """In the host's words, which is all that most refusals need."""
        if status == 401:
            sent = "refused the token" if self._settings.token else "needs a token"
            return RefusedError(f"{self.endpoint} {sent} (401). {self._settings.token_advice}", status, code)
        return RefusedError(f"{self.endpoint} refused ({self._shown(code)}): {self._shown(detail)}", status, code)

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
            raise _TransientError(f"No answer from {self.endpoint}: {cause.rstrip('.')}.") from None
        return Reply(response.status_code, response.headers, bytes(body))

    def _failure(self, reply: Reply) -> TakoformError:
        code, detail = _problem(reply.body)
        if reply.status in _TRANSIENT or code == "resource_busy":
            said = f" ({self._shown(detail or code)})" if code else ""
            return _TransientError(f"{self.endpoint} answered HTTP {reply.status}{said}.", reply.retry_after)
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
        token = self._settings.token
        # A very short token is also an ordinary word, and hiding that would spell the token out.
        return printable((text.replace(token, "[token]") if token and len(token) >= 8 else text)[:2000])


def _problem(body: bytes) -> tuple[str, str]:
    """The code and detail of a v2 problem or a v1 error; empty for a body that is neither."""
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        return "", ""
    match document:
        case {"type": "about:blank", "code": str(code)}:
            return code, str(document.get("detail") or document.get("title") or "")
        case {"error": {"code": str(code), "message": str(message)}}:
            return code, message
    return "", ""
