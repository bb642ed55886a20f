"""A webhook on loopback, for `--notify`."""

from contextlib import contextmanager

from tests.support.servers import Response, serving

SECRET = "hook-secret-7d1e"


@contextmanager
def webhook_server():
    """Yields a server with a `notify_url`. While its `status` is 200 it adds to `messages`; None gives no reply."""

    def respond(request):
        if (status := server.status) == 200:
            server.messages.append(request.json)
        return status and Response(status, {"path": request.path})

    with serving(respond) as server:
        server.status, server.messages = 200, []
        server.notify_url = f"json://127.0.0.1:{server.server_port}/{SECRET}"
        server.titles = lambda: [message["title"] for message in server.messages]
        yield server
