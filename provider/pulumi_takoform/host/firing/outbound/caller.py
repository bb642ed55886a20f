"""The three things that the host asks of a service. Each is a request, and the way to judge its reply."""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache, partial

from yarl import URL

from pulumi_takoform import protocol, retry_after
from pulumi_takoform.evidence.headers import request_id
from pulumi_takoform.evidence.reply import Reply
from pulumi_takoform.form import worker_replies
from pulumi_takoform.form.endpoint import RunIdentity
from pulumi_takoform.form.endpoint_replies import EndpointJudge
from pulumi_takoform.form.specs import EndpointSpec
from pulumi_takoform.host import service_text
from pulumi_takoform.host.firing.attempts import Attempt, Reach
from pulumi_takoform.host.firing.outbound.client import Client, Request
from pulumi_takoform.host.firing.outbound.errors import RequestError
from pulumi_takoform.host.store.workers.versions import CallTarget
from pulumi_takoform.protocol import Verdict, failed

_TEXT = {"Content-Type": "text/plain; charset=utf-8"}
_NOT_FROM_A_CACHE = {"Cache-Control": "no-cache"}


class Caller:
    def __init__(self, client: Client) -> None:
        self._client = client

    async def call(self, target: CallTarget, window_seconds: float, run: RunIdentity | None = None) -> Attempt:
        """Try a call once. A connection is given no longer than the rest of the window."""
        if target.endpoint and run:
            request = _endpoint_request(target, target.endpoint, run, window_seconds)
            judge = EndpointJudge(
                target.endpoint.expect, target.settings.accept_statuses, target.settings.secrets.cut_from
            )
            return await self._attempt(target, request, judge.reply, judge.verdict)
        request = _protocol_request(target, "POST", protocol.BODY, window_seconds)
        reply = Reply(target.settings.secrets.cut_from, most_bytes=protocol.MAX_REPLY_BYTES)
        return await self._attempt(target, request, reply, partial(worker_replies.judge_reply, reply))

    async def readiness_problem(self, target: CallTarget) -> str | None:
        """Ask with OPTIONS, which runs no work, and return why that does not show a receiver."""
        reply = Reply(target.settings.secrets.cut_from, most_bytes=0)

        def judge() -> Verdict:
            problem = worker_replies.readiness_problem(reply, has_token=target.settings.token is not None)
            return failed(problem) if problem else protocol.ACCEPTED

        attempt = await self._attempt(target, _protocol_request(target, "OPTIONS", None, math.inf), reply, judge)
        return attempt.verdict.detail or None

    async def _attempt(
        self, target: CallTarget, request: Request, reply: Reply, judge: Callable[[], Verdict]
    ) -> Attempt:
        """Make a request. Whatever it leads to passes here, where the worker's secrets are cut out of it."""
        try:
            await self._client.send(request, reply)
            verdict, reach = judge(), Reach.REPLIED
        except RequestError as error:
            # An error status is the answer, whatever becomes of its body.
            verdict, reach = (judge(), Reach.REPLIED) if reply.status >= 400 else (error.verdict, error.reach)
        if verdict.detail:
            verdict = Verdict(
                verdict.outcome, service_text.admit(verdict.detail, [target.settings.secrets]), verdict.promise
            )
        wait = retry_after.seconds_to_wait(reply.headers) if reply.status >= 400 else None
        return Attempt(verdict, reach, reply.status or None, wait or 0, request_id(reply))


def _protocol_request(target: CallTarget, method: str, body: bytes | None, window_seconds: float) -> Request:
    """A request of the cyclic trigger protocol."""
    return _request(target, method, _trigger_url(target.url), protocol.HEADERS, body, window_seconds)


def _endpoint_request(target: CallTarget, spec: EndpointSpec, run: RunIdentity, window_seconds: float) -> Request:
    """The request that an HttpEndpoint declares."""
    settings, headers = target.settings, run.headers
    if settings.body and "content-type" not in map(str.lower, settings.headers):
        headers = headers | _TEXT
    if spec.method == "GET" and "cache-control" not in map(str.lower, settings.headers):
        headers = headers | _NOT_FROM_A_CACHE
    url = f"{target.url}?{settings.query}" if settings.query else target.url
    return _request(
        target, spec.method, url, headers, settings.body.encode() if settings.body else None, window_seconds
    )


def _request(
    target: CallTarget, method: str, url: str, headers: Mapping[str, str], body: bytes | None, window_seconds: float
) -> Request:
    headers = {**headers, **target.settings.sent_headers}
    return Request(method, url, headers, body, target.timeout_seconds, target.settings.has_secrets, window_seconds)


@lru_cache(maxsize=4096)
def _trigger_url(base: str) -> str:
    """Unlike an endpoint's URL, a worker's has its dot segments and its escapes normalised."""
    url = protocol.trigger_url(base)
    try:
        return str(URL(url))
    except ValueError:  # The client refuses it, and says why.
        return url
