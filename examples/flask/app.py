"""Run with: gunicorn app:app"""

from flask import Flask

from cyclic_trigger import Receiver

app = Flask(__name__)
counts = {"cleanups": 0}


@app.get("/")
def home() -> dict[str, int]:
    return counts


def clean_up() -> None:
    with app.app_context():  # The work runs outside Flask's request handling, and extensions need this.
        counts["cleanups"] += 1


app.wsgi_app = Receiver(clean_up).wsgi(app.wsgi_app)
