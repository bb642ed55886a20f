"""Run with: uvicorn app:app"""

from fastapi import FastAPI

from cyclic_trigger import Receiver

api = FastAPI()
counts = {"cleanups": 0}


@api.get("/")
def home() -> dict[str, int]:
    return counts


async def clean_up() -> None:
    counts["cleanups"] += 1


app = Receiver(clean_up).asgi(api)
