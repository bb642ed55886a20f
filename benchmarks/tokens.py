"""Workers that share the credentials of a fetched token, and a token server that hangs."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.firing import fire
from benchmarks.hung import lateness_beside
from benchmarks.results import Figure, seconds
from benchmarks.worker import nginx
from pulumi_takoform.form.auth import load_auth
from pulumi_takoform.form.call_settings import CallSettings
from scripts.postgres import running_postgres
from tests.support.hardships import silent_port
from tests.support.token_servers import oauth2_server

WORKERS = 1000
_TOKEN_LENGTH = 1000  # That of a JWT.


def tokens(folder: Path, rounds: int) -> Iterator[Figure]:
    times, fetches = defaultdict(list), set()
    with nginx(folder, 100) as workers, oauth2_server(_TOKEN_LENGTH) as issuer, silent_port() as silent:
        workers.urls = [f"{workers.urls[number % 100]}/{number}" for number in range(WORKERS)]
        shared = CallSettings(auth=load_auth(issuer.auth))
        for _ in range(rounds):
            times["without"].append(fire(folder, workers, WORKERS).seconds)
            issuer.requests.clear()
            times["with"].append(fire(folder, workers, WORKERS, settings=shared).seconds)
            fetches.add(len(issuer.requests))
        yield Figure("1,000 workers with one trigger each", seconds(times["without"]))
        ratio = median(times["with"]) / median(times["without"])
        measured = f"{seconds(times['with'])}; {ratio:.2f}x, with {max(fetches)} fetch"
        yield Figure("The same with one `auth`", measured, "1.2x and 1 fetch", ratio <= 1.2 and fetches == {1})

        issuer.requests.clear()
        with running_postgres() as postgres:
            fire(folder, workers, WORKERS, postgres.new_database(), replicas=2, settings=shared)
        count = len(issuer.requests)
        yield Figure("The same on two replicas", f"fetches: {count}", "1 on each", count <= 2)

        hanging = CallSettings(auth=load_auth(issuer.auth | {"token_url": silent}))
        late, status = lateness_beside(folder, workers, workers.urls, 1, hanging)
        measured = f"called {late:.2f} s late; `status` answers in {status * 1000:.0f} ms"
        work = "A worker that answers, beside 1,000 whose token server hangs"
        yield Figure(work, measured, "2 s", max(late, status) <= 2)
