"""Keep what this release stores, for every later one to open: python -m tests.released.record FOLDER_NAME"""

import json
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from scripts import sandbox, tools
from scripts.postgres import running_postgres
from tests.support.api import OWN, Api
from tests.support.clocks import at
from tests.support.hosts import host_in_thread
from tests.support.servers import Response, serving
from tests.support.stacks import PRELUDE, Stack

HOST, SERVICE = "http://host.invalid", "http://service.invalid"
"""What stands in the files for the two addresses, whose ports differ in each run."""
KEY, WORKER_TOKEN, TICKET = "the-secret-key-of-the-recorded-hosts", "token-of-the-recorded-worker", "t" * 22
CLIENT_SECRET = "secret-of-the-recorded-client"
SECRET_PORT = 27_311
"""A worker's secrets are bound to its exact URL, so its service must always have this port."""

PROGRAM = f"""
URL = "{SERVICE}"
api = HttpWorker("api", url=URL, handlers=["fetch", "scheduled"])
versions = [WorkerVersion(URL, ["scheduled"], 9000), WorkerVersion(f"{{URL}}/canary", ["scheduled"], 1000)]
shop = HttpWorker("shop", name="shop", space="prod", versions=versions, timeout_seconds=20)
WorkerCronTrigger("cleanup", worker=api, cron="0 3 * * *")
WorkerCronTrigger("paused", worker=api.name, cron="0 0 30 2 *", opts=pulumi.ResourceOptions(parent=api))
WorkerCronTrigger("digest", name="digest", space="prod", worker=shop, cron="30 6 * * 1", adopt=True)
secrets = {{"token": "{WORKER_TOKEN}", "headers": {{"X-Api-Key": "key-of-the-fixture"}}}}
jobs = HttpWorker("jobs", url="http://127.0.0.1:{SECRET_PORT}", handlers=["scheduled"], retry_statuses=[503], **secrets)
WorkerCronTrigger("poll", name="poll", worker=jobs, cron="*/5 * * jun MON-FRI", grammar="standard")
TimezoneSchedule("report", name="report", worker=jobs, cron="0 9 * JUL *", timezone="Europe/London")
call = {{"url": "http://127.0.0.1:{SECRET_PORT}/close?key=of-the-fixture", "body": {{"all": True}}, "expect": "done"}}
books = HttpEndpoint("books", method="PUT", retry_for="2h", **call)
TimezoneSchedule("close", name="close", worker=books, cron="0 18 L * *", timezone="Asia/Tokyo", paused=True)
client = {{"token_url": "http://127.0.0.1:{SECRET_PORT}/token", "client_secret": "{CLIENT_SECRET}"}}
more = {{"auth": OAuth2Client(client_id="cron", **client), "retry_for": "1h", "retries": 2, "accept_statuses": [302]}}
ledger = HttpEndpoint("ledger", url="http://127.0.0.1:{SECRET_PORT}/ledger?year=2027", **more)
TimezoneSchedule("決算", name="audit", worker=ledger, cron="0 6 1 8 *", timezone="UTC", catch_up="12h")
"""


def record(folder, database_url, scratch):
    started = Response(headers={"Cyclic-Trigger": f'started;ticket="{TICKET}";time-limit=604800'})
    with (
        serving() as service,
        serving(lambda request: started, port=SECRET_PORT),
        serving() as channel,
        host_in_thread(database_url, secret_key=KEY, notify=[channel.url.replace("http", "json")]) as host,
    ):
        stack = Stack(scratch, host.environment)
        stack.up(PROGRAM.replace(SERVICE, service.url))
        for count, (now, reply) in enumerate(
            [("05 03:00", {}), ("06 03:00", {"fault": "Le disque est plein à 100 %."}), ("08 12:00", {})], start=1
        ):
            service.respond = lambda request, reply=reply: Response(body=reply)
            host.clock.set(at(f"2027-01-{now}"))
            sandbox.wait_for(lambda count=count: host.finished_runs(count))
        operator = Api(host.url, host.add_token("on-call", "operate", "default"))
        pause = {"space": "default", "name": "poll", "reason": "Moving house"}
        operator.http.post(f"{OWN}/pauses", json=pause).raise_for_status()
        operator.http.post(f"{OWN}/pauses", json={"worker": "ledger", "reason": "Audit"}).raise_for_status()
        operator.http.post(f"{OWN}/runs", json={"space": "default", "name": "report"}).raise_for_status()
        operator.http.post("/sign-in", data={"token": operator.token}, headers={"Origin": host.url})
        access = {"token": operator.token, "cookies": dict(operator.http.cookies)}
        runs = sandbox.wait_for(lambda: channel.requests and host.runs()[0]["url"] and host.runs())
        state = json.loads(stack.run("stack", "export"))
    for resource in state["deployment"]["resources"]:
        for paths in ("sourcePosition", "stackTrace"):  # Of the recording machine.
            resource.pop(paths, None)
    folder.mkdir(parents=True)
    for name, text in {
        "program.txt": PRELUDE + PROGRAM,
        "stack.json": json.dumps(state, indent=1) + "\n",
        "runs.json": json.dumps(runs, indent=1) + "\n",
        "access.json": json.dumps(access, indent=1) + "\n",
        "host.sql": dump(database_url),
    }.items():
        (folder / name).write_text(text.replace(host.url, HOST).replace(service.url, SERVICE), encoding="utf-8")


def dump(database_url):
    if database_url.startswith("sqlite"):
        with closing(sqlite3.connect(database_url.removeprefix("sqlite:///"))) as connection:
            return "\n".join(connection.iterdump()) + "\n"
    command = [tools.require("postgresql").resolve().with_name("pg_dump"), "--inserts", "--no-owner", database_url]
    # Without comments, psql's own commands, and settings that only some versions of PostgreSQL have.
    return re.sub(r"(?m)^(--.*|\\.*|SET .*|)\n", "", subprocess.check_output(command, encoding="utf-8"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, running_postgres() as postgres:
        for kind, url in {"sqlite": f"sqlite:///{scratch}/host.db", "postgres": postgres.new_database()}.items():
            record(Path(__file__).with_name(sys.argv[1]) / kind, url, Path(scratch, kind))
