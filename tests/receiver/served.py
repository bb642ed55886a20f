"""What real servers serve in these tests: a receiver around an app that counts its runs."""

import json
import os
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI

from cyclic_trigger import Fault, Receiver

state = {"runs": 0, "started": False}


def work():
    state["runs"] += 1
    match Path(os.environ["MOOD_FILE"]).read_text():
        case "fault":
            raise Fault("The disk is full.")
        case "blank fault":
            raise Fault(" ")
        case "exception":
            raise ConnectionError("postgres://admin:hunter2@db")
        case "exit":
            raise SystemExit(3)


async def async_work():
    work()


@asynccontextmanager
async def lifespan(app):
    state["started"] = True
    yield


api = FastAPI(lifespan=lifespan)
api.api_route("/{path:path}", methods=["GET", "POST"])(lambda: state)


def site(environ, start_response):
    start_response("200 OK", [("Content-Type", "application/json")])
    return [json.dumps(state).encode()]


asgi_plain = Receiver(work, min_interval=0).asgi(api)
asgi_async = Receiver(async_work, min_interval=0).asgi(api)
wsgi_plain = Receiver(work, min_interval=0).wsgi(site)
wsgi_async = Receiver(async_work, min_interval=0).wsgi(site)
asgi_alone = Receiver(lambda: None, path="/tâches", token="secret").asgi()
wsgi_alone = Receiver(lambda: None, path="/t%C3%A2ches", token="secret").wsgi()

done = []
jobs = FastAPI()
jobs.get("/")(lambda: done)
jobs.mount("/jobs/digest", Receiver(lambda: done.append("digest")).asgi())
jobs.mount("/jobs/cleanup", Receiver(lambda: done.append("cleanup")).asgi())
