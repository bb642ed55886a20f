"""The three things that the host asks of a service. Each is a request, and the way to read its reply."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import NamedTuple

import aiohttp

from pulumi_takoform import protocol
from pulumi_takoform.form import endpoint
from pulumi_takoform.form.endpoint import RunIdentity
from pulumi_takoform.form.specs import EndpointSpec
from pulumi_takoform.host.store.workers.versions import CallTarget
from pulumi_takoform.protocol import Verdict, failed

_TEXT = {"Content-Type": "text/plain; charset=utf-8"}
_START_OF_A_FAILURE = 2000  # Bytes.


class Exchange(NamedTuple):
    method: str
    headers: Mapping[str, str]
    body: bytes | None
    judge: Callable[[aiohttp.ClientResponse], Awaitable[Verdict]]


def wake_worker(target: CallTarget) -> Exchange:
    """The cyclic trigger protocol's call."""
    return Exchange("POST", protocol.HEADERS | target.settings.sent_headers, protocol.BODY, _judge_worker)


def ask_readiness(target: CallTarget) -> Exchange:
    """An OPTIONS, which runs no work. Its verdict has a detail only if no receiver is ready there."""
    judge = partial(_judge_readiness, has_token=target.settings.token is not None)
    return Exchange("OPTIONS", protocol.HEADERS | target.settings.sent_headers, None, judge)


def call_endpoint(target: CallTarget, spec: EndpointSpec, run: RunIdentity) -> Exchange:
    """The request that an HttpEndpoint declares."""
    settings, headers = target.settings, run.headers
    if settings.body and "content-type" not in map(str.lower, settings.headers):
        headers |= _TEXT
    body = settings.body.encode() if settings.body else None
    return Exchange(spec.method, headers | settings.sent_headers, body, partial(_judge_endpoint, expect=spec.expect))


async def _judge_worker(reply: aiohttp.ClientResponse) -> Verdict:
    if reply.status != 200:
        return protocol.judge_status(reply.status, reply.headers.get("Location"))
    return protocol.judge_reply(await _read_start(reply, protocol.MAX_REPLY_BYTES + 1), _said(reply))


async def _judge_readiness(reply: aiohttp.ClientResponse, *, has_token: bool) -> Verdict:
    problem = protocol.readiness_problem(reply.status, _said(reply), has_token=has_token)
    return failed(problem) if problem else protocol.ACCEPTED


async def _judge_endpoint(reply: aiohttp.ClientResponse, *, expect: str | None) -> Verdict:
    if not 200 <= reply.status < 300:
        start = await _read_start(reply, _START_OF_A_FAILURE)
        return endpoint.judge_status(reply.status, reply.headers.get("Location"), start)
    start = await _read_start(reply, protocol.MAX_REPLY_BYTES + 1)
    while await reply.content.readany():  # A job that streams its progress is done only at the end.
        pass
    return endpoint.judge_reply(reply.status, start, _said(reply), expect)


async def _read_start(reply: aiohttp.ClientResponse, size: int) -> bytes:
    start = bytearray()
    while len(start) < size and not reply.content.at_eof():
        start += await reply.content.read(size - len(start))
    return bytes(start)


def _said(reply: aiohttp.ClientResponse) -> list[str]:
    return reply.headers.getall(protocol.REPLY_HEADER, [])
