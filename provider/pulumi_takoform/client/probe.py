"""Test a service against the cyclic trigger protocol."""

import asyncio
import json
import ssl
from dataclasses import dataclass, replace

import httpx

from pulumi_takoform import protocol
from pulumi_takoform.client.errors import TakoformError
from pulumi_takoform.evidence.compression import CompressionError, decompressor_for
from pulumi_takoform.evidence.reply import Reply
from pulumi_takoform.form import worker_replies
from pulumi_takoform.form.addresses import check_worker_url, is_private_route
from pulumi_takoform.form.call_settings import CallSettings
from pulumi_takoform.protocol import Outcome, Verdict
from pulumi_takoform.text import printable, quote


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str = ""


def probe(url: str, timeout_seconds: float, settings: CallSettings) -> list[Check]:
    """Call a service as the host would, so its work runs, and judge the replies. Raises if it cannot be reached."""
    try:
        base = check_worker_url(url.rstrip("/").removesuffix(protocol.PATH))
    except ValueError as error:
        raise TakoformError(str(error)) from None
    if settings.has_secrets and not is_private_route(base):
        raise TakoformError("A token or headers go over plain HTTP only to loopback. Use https://.")
    checks = asyncio.run(_probe(protocol.trigger_url(base), timeout_seconds, settings))
    return [replace(check, detail=settings.secrets.cut_from(check.detail)) for check in checks]


async def _probe(url: str, timeout_seconds: float, settings: CallSettings) -> list[Check]:
    trusted = ssl.create_default_context()  # The host also trusts the machine's own certificate authorities.
    trusted.hostname_checks_common_name = False  # As the host's libcurl does not.
    timeout = httpx.Timeout(None, connect=10)
    async with httpx.AsyncClient(
        headers=settings.sent_headers, timeout=timeout, trust_env=False, verify=trusted
    ) as client:
        reply = Reply(settings.secrets.cut_from)
        outcome, detail, _ = await _post(client, url, protocol.BODY, timeout_seconds, reply)
        said = f"It reported a fault: {quote(reply.hide(detail), 1000)}" if outcome is Outcome.FAULT else detail
        checks = [Check("a trigger is accepted", outcome not in (Outcome.FAULT, Outcome.FAILED), said)]
        if outcome is Outcome.FAILED:
            return checks
        is_json, content_type = reply.media_type == "application/json", reply.headers.get("content-type", "")
        extra = sorted(json.loads(reply.text).keys() - {"fault"})
        # A service that reads this body finds broken JSON, and one that does not runs its work. Both must answer 200.
        error = await _post(client, url, b"{", timeout_seconds, Reply(reply.hide))
        return [
            *checks,
            _check("the reply is application/json", is_json, f"Its Content-Type is {quote(content_type)}."),
            _check("the reply has no other keys", not extra, f"It has {quote(', '.join(extra))}. Answer {{}}."),
            _check(
                "a bad request gets 200 too", error.outcome is not Outcome.FAILED, f"For broken JSON: {error.detail}"
            ),
        ]


def _check(name: str, ok: bool, otherwise: str) -> Check:
    return Check(name, ok, "" if ok else otherwise)


async def _post(client: httpx.AsyncClient, url: str, body: bytes, timeout_seconds: float, reply: Reply) -> Verdict:
    try:
        async with (
            asyncio.timeout(timeout_seconds),
            client.stream("POST", url, content=body, headers=protocol.HEADERS) as response,
        ):
            reply.status, reply.headers = response.status_code, dict(response.headers)
            await _read_body(response, reply)
            return worker_replies.judge_reply(reply)
    except CompressionError as error:
        return protocol.failed(f"HTTP {reply.status}, but the reply {error}.")
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        raise TakoformError(f"No connection to {url}: {printable(str(error)) or 'it timed out'}.") from None
    except (httpx.InvalidURL, UnicodeError):
        raise TakoformError(f"url {quote(url.removesuffix(protocol.PATH))}: its host or port is malformed.") from None
    except TimeoutError:
        return protocol.timed_out(timeout_seconds)
    except httpx.RequestError as error:
        return protocol.failed(f"The connection broke, or the reply was not HTTP: {quote(reply.hide(str(error)))}.")


async def _read_body(response: httpx.Response, reply: Reply) -> None:
    decompressor = decompressor_for(reply.headers.get("content-encoding"))
    async for chunk in response.aiter_raw():
        for piece in decompressor.pieces(chunk):
            reply.add(piece)
            if reply.size > protocol.MAX_REPLY_BYTES:
                return
    decompressor.finish()
