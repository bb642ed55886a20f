"""Put the trigger's route in front of an ASGI or a WSGI app."""

import time
from collections.abc import Awaitable, Callable, Iterable, MutableMapping, Sequence
from functools import partial
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from cyclic_trigger._chain import add_to_chain
from cyclic_trigger._options import Unset, accepted_tokens, check_times, host_address, route_for
from cyclic_trigger._protocol import MAX_BODY_BYTES, NOT_FOUND, Reply, refusal
from cyclic_trigger._reporter import Reporter
from cyclic_trigger._runner import Runner
from cyclic_trigger._work import check_work

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
ASGIApplication = Callable[[Message, Receive, Send], Awaitable[None]]


class Receiver:
    """Runs `work`, a plain or an async function, on `POST <path>/.well-known/cyclic-trigger/go`.

    Anyone can call that route, unless `token` is given: a string, or a list of them during a rotation.

    A call during a run, or within `min_interval` seconds of the last start, starts no work. It gets a fault if the
    latest run ended in one, or is still running after `time_limit` seconds. These limits hold per process.

    With `background`, the reply goes out first. That needs `report_to`, the host's address, which is sent a beat every
    30 seconds and then the result. With `report_to=None` the host never hears how the work went.
    """

    def __init__(
        self,
        work: Callable[[], object],
        min_interval: float = 5,
        *,
        path: str = "",
        token: str | Sequence[str] | Unset = Unset.UNSET,
        background: bool = False,
        report_to: str | Unset | None = Unset.UNSET,
        time_limit: float = 43_200,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        check_work(work)
        check_times(min_interval, time_limit)
        host = host_address(report_to, background)
        reporter = Reporter(host, clock) if host else None
        self._work = work
        self._route = route_for(path)
        self._tokens = accepted_tokens(token)
        self._runner = Runner(work, min_interval, time_limit, background, reporter, clock)

    def asgi(self, app: Callable[..., Awaitable[None]] | None = None) -> ASGIApplication:
        """Return an ASGI app that answers the trigger, and hands everything else to `app`."""
        inner = _empty_asgi_app if app is None else app

        async def receiver(scope: Message, receive: Receive, send: Send) -> None:
            if scope["type"] == "lifespan" and self._runner.background:
                await inner(scope, partial(self._receive_lifespan, receive), send)
            elif scope["type"] != "http" or scope["path"] not in (
                self._route,
                scope.get("root_path", "") + self._route,
            ):
                await inner(scope, receive, send)
            elif (body := await _read_asgi_body(receive)) is not None:
                answer = partial(_send_asgi_reply, scope, send, 200)
                given = b",".join(value for name, value in scope.get("headers", ()) if name == b"authorization")
                if refused := refusal(scope["method"], body, given.decode("latin-1"), self._tokens):
                    await answer(refused)
                else:
                    # A server states this version. A test client does not, and hands a reply over only once we return.
                    is_server = "spec_version" in scope.get("asgi", ())
                    await self._runner.trigger_async(answer, wait_for_work=is_server)

        add_to_chain(receiver, app, self._route, self._work)
        return receiver

    def wsgi(self, app: WSGIApplication | None = None) -> WSGIApplication:
        """Return a WSGI app that answers the trigger, and hands everything else to `app`."""
        route = self._route.encode().decode("latin-1")  # As WSGI spells a path.

        def receiver(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
            method = environ["REQUEST_METHOD"]
            if environ.get("PATH_INFO") == route:
                refused = refusal(method, _read_wsgi_body(environ), environ.get("HTTP_AUTHORIZATION", ""), self._tokens)
                status, reply = "200 OK", refused or self._runner.trigger()
            elif app is not None:
                return app(environ, start_response)
            else:
                status, reply = "404 Not Found", NOT_FOUND
            start_response(status, reply.headers)
            return [] if method == "HEAD" else [reply.body]

        add_to_chain(receiver, app, self._route, self._work)
        return receiver

    async def _receive_lifespan(self, receive: Receive) -> Message:
        """Pass on a lifespan event. At shutdown, first report any work that the server is about to cut short."""
        message = await receive()
        if message["type"] == "lifespan.shutdown":  # The server has done all the waiting that it will.
            self._runner.report_stop()
        return message


def _read_wsgi_body(environ: WSGIEnvironment) -> bytes:
    """Read the body, up to one byte past the limit. Only a server that ends the stream may be read without a length."""
    try:
        length = MAX_BODY_BYTES + 1 if environ.get("wsgi.input_terminated") else int(environ.get("CONTENT_LENGTH") or 0)
        body: bytes = environ["wsgi.input"].read(max(0, min(length, MAX_BODY_BYTES + 1)))
    except (ValueError, OSError):
        return b""
    return body


async def _read_asgi_body(receive: Receive) -> bytes | None:
    """Read the body, no further than the first chunk past the limit. Returns None if the caller has gone."""
    body = b""
    while len(body) <= MAX_BODY_BYTES:
        message = await receive()
        if message["type"] == "http.disconnect":
            return None
        body += message.get("body", b"")
        if not message.get("more_body"):
            break
    return body


async def _send_asgi_reply(scope: Message, send: Send, status: int, reply: Reply) -> None:
    encoded = [(name.encode(), value.encode()) for name, value in reply.headers]
    await send({"type": "http.response.start", "status": status, "headers": encoded})
    await send({"type": "http.response.body", "body": b"" if scope["method"] == "HEAD" else reply.body})


async def _empty_asgi_app(scope: Message, receive: Receive, send: Send) -> None:
    """Stand in for the wrapped app where there is none."""
    if scope["type"] == "http":
        await _send_asgi_reply(scope, send, 404, NOT_FOUND)
    elif scope["type"] == "websocket":
        await send({"type": "websocket.close"})
    elif scope["type"] == "lifespan":
        for _ in ("startup", "shutdown"):
            await send({"type": f"{(await receive())['type']}.complete"})
