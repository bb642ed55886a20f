"""Many triggers due in one minute, on workers that answer at once in plain HTTP."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles

from benchmarks.firing import fire, peer
from benchmarks.results import Figure, beside, seconds
from benchmarks.worker import nginx
from scripts.postgres import running_postgres

CALLS = 10_000
_SHORT_REPEATS = 2  # What takes a second or two varies most from run to run.
_LOOPS = {"gathered": "100 connections", "lanes": "one task a worker"}


def herd(folder: Path, rounds: int) -> Iterator[Figure]:
    times = defaultdict(list)
    with nginx(folder, 100) as workers:
        for _ in range(rounds):
            for _ in range(_SHORT_REPEATS):
                times["host"].append(fire(folder, workers, CALLS).seconds)
                times["endpoints"].append(fire(folder, workers, CALLS, endpoints=True).seconds)
                for loop in (*_LOOPS, "pycurl"):
                    times[loop].append(peer(folder, workers, CALLS, loop))
            times["apscheduler"].append(peer(folder, workers, CALLS, "apscheduler"))
    ours, theirs = times["host"], times["apscheduler"]
    yield Figure("10,000 triggers on 100 workers, SQLite", seconds(ours))
    ratio = median(times["endpoints"]) / median(ours)
    measured = f"{seconds(times['endpoints'])}; {ratio:.2f}x"
    yield Figure("The same on HttpEndpoints that answer with 2 KB of JSON", measured, "1.2x", ratio <= 1.2)
    for loop, words in _LOOPS.items():
        yield beside(f"The same by a bare aiohttp loop, {words}", ours, times[loop], 1.1)
    yield beside("The same by a bare pycurl loop, which is the limit", ours, times["pycurl"])
    lead = median(theirs) / median(ours)
    yield Figure("The same by APScheduler", f"{seconds(theirs)}; the host is {lead:.1f}x as fast", "6x", lead >= 6)


def herds(folder: Path, rounds: int) -> Iterator[Figure]:
    with nginx(folder, 100) as workers:
        turns = [(fire(folder, workers, 10 * CALLS), peer(folder, workers, 10 * CALLS, "lanes")) for _ in range(rounds)]
        ours, megabytes = [large.seconds for large, _ in turns], max(large.megabytes for large, _ in turns)
        measured = f"{seconds(ours)}, {megabytes:.0f} MB"
        yield Figure("100,000 triggers on 100 workers, none missed", measured, "200 MB", megabytes < 200)
        yield beside(f"The same by a bare aiohttp loop, {_LOOPS['lanes']}", ours, [bare for _, bare in turns], 1.15)

        reads = [each for _ in range(rounds) for each in fire(folder, workers, CALLS, reading=True).reads]
        p99 = quantiles(reads, n=100, method="inclusive")[98] * 1000
        yield Figure("Look-ups by name during the 10,000, p99", f"{p99:.0f} ms", "250 ms", p99 < 250)

        with running_postgres() as postgres:
            for replicas, words in ((1, "one replica"), (2, "two replicas")):
                taken = [fire(folder, workers, CALLS, postgres.new_database(), replicas).seconds for _ in range(rounds)]
                yield Figure(f"The 10,000 on PostgreSQL, {words}", seconds(taken))
