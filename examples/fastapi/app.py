"""Three jobs in an app with a login. Run with: CRON_HOST=https://cron.example CRON_TOKEN=... uvicorn app:app"""

import os

from fastapi import FastAPI, Request, Response

from cyclic_trigger import Receiver

api = FastAPI()
done: list[str] = []


@api.middleware("http")
async def require_login(request: Request, call_next) -> Response:
    if "session" not in request.cookies:  # A real app checks the session too.
        return Response("Log in first.", status_code=401)
    return await call_next(request)


@api.get("/")
def home() -> list[str]:
    return done


async def clean_up() -> None:
    done.append("cleanup")


async def send_digest() -> None:
    done.append("digest")


def rebuild_index() -> None:  # A plain function runs in a thread, so it may block for hours.
    done.append("rebuild")


# These come last, and stand in front of the middleware. Each job is a worker whose url ends in its path.
host, token = os.environ["CRON_HOST"], os.environ["CRON_TOKEN"]  # Each worker has that token too.
app = Receiver(clean_up, path="/jobs/cleanup", token=token).asgi(api)
app = Receiver(send_digest, path="/jobs/digest", token=token).asgi(app)
app = Receiver(rebuild_index, path="/jobs/rebuild", token=token, background=True, report_to=host).asgi(app)
