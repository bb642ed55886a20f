"""Three jobs in an app with a login. Run with: CRON_HOST=https://cron.example CRON_TOKEN=... gunicorn app:app"""

import os

from flask import Flask, abort, request

from cyclic_trigger import Receiver

app = Flask(__name__)
done: list[str] = []


@app.before_request
def require_login() -> None:
    if "session" not in request.cookies:  # A real app checks the session too.
        abort(401)


@app.get("/")
def home() -> list[str]:
    return done


def clean_up() -> None:
    with app.app_context():  # The work runs outside Flask's request handling, and extensions need this.
        done.append("cleanup")


def send_digest() -> None:
    with app.app_context():
        done.append("digest")


def rebuild_index() -> None:
    with app.app_context():
        done.append("rebuild")


# These stand in front of the login. Each job is a worker whose url ends in its path.
host, token = os.environ["CRON_HOST"], os.environ["CRON_TOKEN"]  # Each worker has that token too.
for receiver in (
    Receiver(clean_up, path="/jobs/cleanup", token=token),
    Receiver(send_digest, path="/jobs/digest", token=token),
    Receiver(rebuild_index, path="/jobs/rebuild", token=token, background=True, report_to=host),
):
    app.wsgi_app = receiver.wsgi(app.wsgi_app)
