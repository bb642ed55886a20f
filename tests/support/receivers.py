"""The real receiver, as the `respond` of a test server."""

import io

from tests.support.servers import Response

BEAT_SECONDS = "cyclic_trigger._reporter.BEAT_SECONDS"
"""Patch this to make every receiver in the process beat sooner. Their replies still say `beat=30`."""


def through(receiver):
    def respond(request):
        environ = {"REQUEST_METHOD": request.method, "PATH_INFO": request.path, "wsgi.input": io.BytesIO(request.body)}
        environ["HTTP_AUTHORIZATION"] = request.headers.get("authorization", "")
        environ["CONTENT_LENGTH"] = str(len(request.body))
        reply = Response()

        def start_response(status, headers):
            reply.status, reply.headers = int(status[:3]), dict(headers)

        [reply.body] = receiver.wsgi()(environ, start_response)
        return reply

    return respond
