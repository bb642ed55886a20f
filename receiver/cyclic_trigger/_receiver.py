"""Put the trigger's route in front of an ASGI or a WSGI app."""

import inspect
import time
from collections.abc import Awaitable, Callable, Iterable, MutableMapping
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from cyclic_trigger._protocol import MAX_BODY_BYTES, NOT_FOUND, PATH, headers, refusal
from cyclic_trigger._runner import Runner

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
ASGIApplication = Callable[[Message, Receive, Send], Awaitable[None]]


class Receiver:
    """Runs `work`, a plain or an async function, on `POST /.well-known/cyclic-trigger/go`.

    Anyone can call that route. A call during a run, or within `min_interval` seconds of the last start, starts nothing
    and is answered `{}`. Both limits hold per process.

    With `background`, the reply goes out first. That suits long work, but the caller no longer hears of a failure.
    """

    def __init__(
        self,
        work: Callable[[], object],
        min_interval: float = 5,
        *,
        background: bool = False,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        _check_work(work)
        if not (isinstance(min_interval, int | float) and min_interval >= 0):
            raise ValueError(f"min_interval must be 0 or more seconds, not {min_interval!r}")
        self._runner = Runner(work, min_interval, background, clock)

    def asgi(self, app: Callable[..., Awaitable[None]] | None = None) -> ASGIApplication:
        """An ASGI app that answers the trigger, and hands everything else to `app`."""
        rest = _asgi_nothing if app is None else app

        async def receiver(scope: Message, receive: Receive, send: Send) -> None:
            if scope["type"] != "http" or scope["path"] not in (PATH, scope.get("root_path", "") + PATH):
                await rest(scope, receive, send)
            elif (body := await _asgi_body(receive)) is not None:
                reply = refusal(scope["method"], body) or await self._runner.trigger_async()
                await _asgi_reply(scope, send, 200, reply)

        return receiver

    def wsgi(self, app: WSGIApplication | None = None) -> WSGIApplication:
        """A WSGI app that answers the trigger, and hands everything else to `app`."""

        def receiver(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
            method = environ["REQUEST_METHOD"]
            if environ.get("PATH_INFO") == PATH:
                status, reply = "200 OK", refusal(method, _wsgi_body(environ)) or self._runner.trigger()
            elif app is not None:
                return app(environ, start_response)
            else:
                status, reply = "404 Not Found", NOT_FOUND
            start_response(status, headers(reply))
            return [] if method == "HEAD" else [reply]

        return receiver


def _check_work(work: Callable[[], object]) -> None:
    """Now, and not at the first trigger, which may be a month away."""
    if not callable(work):
        raise TypeError("work must be a function: pass clean_up, not clean_up()")
    try:
        inspect.signature(work, follow_wrapped=False).bind()  # A decorator may supply the arguments.
    except TypeError as error:
        raise TypeError(f"work is called with no arguments ({error}): pass lambda: clean_up(...)") from None
    except ValueError:  # Some built-in functions have no signature.
        return


def _wsgi_body(environ: WSGIEnvironment) -> bytes:
    """The body, up to one byte past the limit. Only a server that ends the stream may be read without a length."""
    try:
        length = MAX_BODY_BYTES + 1 if environ.get("wsgi.input_terminated") else int(environ.get("CONTENT_LENGTH") or 0)
        body: bytes = environ["wsgi.input"].read(max(0, min(length, MAX_BODY_BYTES + 1)))
    except (ValueError, OSError):
        return b""
    return body


async def _asgi_body(receive: Receive) -> bytes | None:
    """The body, read no further than the first chunk past the limit; None if the caller has gone."""
    body = b""
    while len(body) <= MAX_BODY_BYTES:
        message = await receive()
        if message["type"] == "http.disconnect":
            return None
        body += message.get("body", b"")
        if not message.get("more_body"):
            break
    return body


async def _asgi_reply(scope: Message, send: Send, status: int, reply: bytes) -> None:
    encoded = [(name.encode(), value.encode()) for name, value in headers(reply)]
    await send({"type": "http.response.start", "status": status, "headers": encoded})
    await send({"type": "http.response.body", "body": b"" if scope["method"] == "HEAD" else reply})


async def _asgi_nothing(scope: Message, receive: Receive, send: Send) -> None:
    if scope["type"] == "http":
        await _asgi_reply(scope, send, 404, NOT_FOUND)
    elif scope["type"] == "websocket":
        await send({"type": "websocket.close"})
    elif scope["type"] == "lifespan":
        for _ in ("startup", "shutdown"):
            await send({"type": f"{(await receive())['type']}.complete"})
