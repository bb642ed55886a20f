"""Ask a token server, and read its answer. Whatever goes wrong becomes a FetchError that has no secret in it."""

import asyncio
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode
from weakref import WeakValueDictionary

from pulumi_takoform.evidence.reply import Reply
from pulumi_takoform.form.addresses import service_of
from pulumi_takoform.form.call_secrets import CallSecrets
from pulumi_takoform.host.firing.attempts import Reach
from pulumi_takoform.host.firing.outbound.client import Client, Request
from pulumi_takoform.host.firing.outbound.errors import RequestError
from pulumi_takoform.text import quote

FETCH_SECONDS = 10
_FETCHES_AT_ONCE = 16  # From one server.
_MAX_REPLY_BYTES = 64 * 1024
_SENDABLE_TOKEN = re.compile("[!-~]{1,16000}")
_UNSTATED_LIFETIME = 300
_LONGEST_LIFETIME = 86_400

Answer = dict[str, Any]


@dataclass(frozen=True)
class Token:
    text: str = field(repr=False)
    lifetime: float
    """In seconds."""


class FetchError(Exception):
    """Why there is no token. The worker's call has not left, so `reach` says only whether another try may help."""

    def __init__(self, url: str, cause: str, reach: Reach = Reach.NO_CONNECTION) -> None:
        super().__init__(f"No token from {service_of(url)}, so no call was made. {cause}")
        self.reach = reach


class TokenServers:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._turns: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    async def post_form(
        self, url: str, form: Mapping[str, str | None], headers: Mapping[str, str], secrets: Iterable[str]
    ) -> Answer:
        """Send the fields of `form` that are not None."""
        body = urlencode({name: value for name, value in form.items() if value is not None})
        return await self._post(url, {**headers, "Content-Type": "application/x-www-form-urlencoded"}, body, secrets)

    async def post_json(self, url: str, document: object, bearer: str) -> Answer:
        headers = {"Authorization": f"Bearer {bearer}", "Content-Type": "application/json"}
        return await self._post(url, headers, json.dumps(document), [bearer])

    async def _post(self, url: str, headers: dict[str, str], body: str, secrets: Iterable[str]) -> Answer:
        reply = Reply(most_bytes=_MAX_REPLY_BYTES)
        headers |= {"Accept": "application/json"}
        try:
            async with self._turns.setdefault(service_of(url), asyncio.Semaphore(_FETCHES_AT_ONCE)):
                await self._client.send(Request("POST", url, headers, body.encode(), FETCH_SECONDS, True), reply)
        except RequestError as error:
            if error.reach is Reach.NO_REPLY:  # Its detail would speak of work that may have run.
                raise FetchError(url, f"It sent no whole reply within {FETCH_SECONDS} s.") from None
            raise FetchError(url, CallSecrets(secrets).cut_from(error.verdict.detail), error.reach) from None
        answer = _json_object(reply.text)
        if error_words := _error_in(answer):
            said = quote(CallSecrets(secrets).cut_from(error_words), 500)
            raise FetchError(url, f"It answered HTTP {reply.status}, with the error {said}.")
        if reply.status != 200:  # Its body is not quoted, as it may have a token in it.
            raise FetchError(url, f"It answered HTTP {reply.status}, and named no error.")
        return answer


def token_in(answer: Answer, key: str, url: str, lifetime: object) -> Token:
    """Read the token under `key`. `lifetime` is in seconds, and some servers give it as text, or not at all."""
    text = answer.get(key)
    if not (isinstance(text, str) and _SENDABLE_TOKEN.fullmatch(text)):
        raise FetchError(url, f"It answered HTTP 200, but with no JSON object whose {key} fits in a header.")
    if str(answer.get("token_type", "bearer")).lower() != "bearer":
        raise FetchError(url, "Its token_type is not Bearer, which is the only one that this host sends.")
    is_stated = re.fullmatch(r"-?\d{1,12}(\.\d+)?", str(lifetime), re.ASCII)
    return Token(text, min(float(str(lifetime)), _LONGEST_LIFETIME) if is_stated else _UNSTATED_LIFETIME)


def _json_object(text: str) -> Answer:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}


def _error_in(answer: Answer) -> str | None:
    """Read an error of OAuth 2, or of a Google API."""
    match answer:
        case {"error": str(code), "error_description": str(why)} | {
            "error": {"status": str(code), "message": str(why)}
        }:
            return f"{code}: {why}"
        case {"error": str(code)}:
            return code
    return None
