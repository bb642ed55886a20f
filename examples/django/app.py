"""Run with: gunicorn app:app

In a real project, the last lines go in wsgi.py. The receiver stands in front of Django's middleware, so the route
needs no CSRF exemption.
"""

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from django.http import HttpRequest, JsonResponse
from django.urls import path

from cyclic_trigger import Receiver

settings.configure(
    ROOT_URLCONF=__name__,
    ALLOWED_HOSTS=["127.0.0.1", "localhost"],
    MIDDLEWARE=["django.middleware.csrf.CsrfViewMiddleware"],
)
counts = {"cleanups": 0}


def home(request: HttpRequest) -> JsonResponse:
    return JsonResponse(counts)


urlpatterns = [path("", home)]


def clean_up() -> None:
    try:
        counts["cleanups"] += 1
    finally:
        close_old_connections()  # Django does this after its own requests only.


app = Receiver(clean_up).wsgi(get_wsgi_application())
