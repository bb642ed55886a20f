"""Workers as they really are: slow, behind TLS and known by name, and a host that is polled meanwhile."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from benchmarks.firing import API_AND_PAGE, fire, peer
from benchmarks.results import Figure, beside, seconds
from benchmarks.worker import slow_origins

_LOOPS = {"lanes": "one task an origin", "pairs": "two tasks an origin"}


def tls(folder: Path, rounds: int) -> Iterator[Figure]:
    times = defaultdict(list)
    with slow_origins(folder, 500, 0.1, tls=True) as workers:
        for _ in range(rounds):
            times["host"].append(fire(folder, workers, 10_000).seconds)
            for loop in (*_LOOPS, "pycurl"):
                times[loop].append(peer(folder, workers, 10_000, loop))
            times["polled"].append(fire(folder, workers, 10_000, polled=API_AND_PAGE).seconds)
    yield Figure("10,000 calls to 500 TLS origins that answer in 100 ms", seconds(times["host"]))
    for loop, words in _LOOPS.items():
        yield beside(f"The same by a bare aiohttp loop, {words}", times["host"], times[loop], 1)
    yield beside("The same by a bare pycurl loop, one handle an origin", times["host"], times["pycurl"])
    yield _polled("The same while two clients poll the API and the page", times["polled"], times["host"])


def one(folder: Path, rounds: int) -> Iterator[Figure]:
    with slow_origins(folder, 1, 0.08, tls=False) as workers:
        turns = [
            [fire(folder, workers, 1000, polled=p).seconds for p in ((), API_AND_PAGE[:1] * 2)] for _ in range(rounds)
        ]
    alone, polled = zip(*turns, strict=True)
    yield Figure("1,000 calls to one worker that answers in 80 ms", seconds(alone))
    yield _polled("The same while two clients poll the API", polled, alone)


def _polled(work: str, polled: Sequence[float], alone: Sequence[float]) -> Figure:
    ratio = median(polled) / median(alone)
    return Figure(work, f"{seconds(polled)}; {ratio:.2f}x", "1.5x", ratio <= 1.5)
