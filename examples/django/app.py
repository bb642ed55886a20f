"""Three jobs in an app with a login. Run with: CRON_HOST=https://cron.example CRON_TOKEN=... gunicorn app:app

In a real project, the last lines go in wsgi.py.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connections
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path

from cyclic_trigger import Receiver

settings.configure(
    ROOT_URLCONF=__name__,
    ALLOWED_HOSTS=["127.0.0.1", "localhost"],
    MIDDLEWARE=[f"{__name__}.require_login", "django.middleware.csrf.CsrfViewMiddleware"],
)
done: list[str] = []
View = Callable[[HttpRequest], HttpResponse]


def require_login(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        if "session" not in request.COOKIES:  # A real app checks the session too.
            return HttpResponse("Log in first.", status=401)
        return get_response(request)

    return middleware


def home(request: HttpRequest) -> JsonResponse:
    return JsonResponse(done, safe=False)


urlpatterns = [path("", home)]


@contextmanager
def closing_connections() -> Iterator[None]:
    """Django tidies up its database connections after its own requests only."""
    try:
        yield
    finally:
        connections.close_all()


@closing_connections()
def clean_up() -> None:
    done.append("cleanup")


@closing_connections()
def send_digest() -> None:
    done.append("digest")


@closing_connections()
def rebuild_index() -> None:
    done.append("rebuild")


# These stand in front of the middleware, so they need no login or CSRF exemption. Each job is a worker whose url ends
# in its path.
host, token = os.environ["CRON_HOST"], os.environ["CRON_TOKEN"]  # Each worker has that token too.
app = get_wsgi_application()
app = Receiver(clean_up, path="/jobs/cleanup", token=token).wsgi(app)
app = Receiver(send_digest, path="/jobs/digest", token=token).wsgi(app)
app = Receiver(rebuild_index, path="/jobs/rebuild", token=token, background=True, report_to=host).wsgi(app)
