"""A plain HTTP client for the embedded host, which shares no code with the product's own."""

import uuid

import httpx

from scripts.sandbox import wait_for

TOKEN = "token-for-the-tests-4f9c"
V2 = "/apis/forms.takoform.com/v2"
OWN = "/apis/pulumi-takoform/v1"
TRIGGER = "https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/"
STANDARD = "https://forms.pulumi-takoform.example/WorkerCronTrigger/0.2.0/"
ZONED = "https://forms.pulumi-takoform.example/TimezoneSchedule/0.1.0/"
CALENDAR = "https://forms.pulumi-takoform.example/TimezoneSchedule/0.2.0/"
WORKER = "https://forms.pulumi-takoform.example/HttpWorker/0.1.0/"
ENDPOINT = "https://forms.pulumi-takoform.example/HttpEndpoint/0.1.0/"
NOWHERE = "http://127.0.0.1:1"


def worker_spec(url=NOWHERE, handlers=("scheduled",), **more):
    return {"versions": [{"url": url, "handlers": list(handlers), "weight": 10_000}], **more}


def trigger_spec(worker_uid, cron, zone=None):
    return {"worker": {"resourceUid": worker_uid}, "cron": cron} | ({} if zone is None else {"timezone": zone})


def new_key():
    return {"Idempotency-Key": str(uuid.uuid4())}


class Api:
    def __init__(self, url, token=TOKEN):
        self.url, self.token = url, token
        headers = {"Authorization": f"Bearer {token}"}
        self.http = httpx.Client(base_url=url, headers=headers, timeout=30, trust_env=False, verify=False)

    @property
    def environment(self):
        return {"TAKOFORM_ENDPOINT": self.url, "TAKOFORM_TOKEN": self.token}

    def add_token(self, name, role, *spaces):
        body = {"name": name, "role": role, "spaces": spaces or None}
        return self.http.post(f"{OWN}/tokens", json=body).raise_for_status().json()["token"]

    def post(self, form, name, spec, space="default", headers=None):
        body = {"form": form, "space": space, "name": name, "spec": spec}
        return self.http.post(f"{V2}/resources", json=body, headers=headers or new_key())

    def put(self, uid, spec, headers=None):
        return self.http.put(f"{V2}/resources/{uid}", json={"spec": spec}, headers=headers or self._fenced(uid))

    def delete(self, uid, headers=None):
        return self.http.delete(f"{V2}/resources/{uid}", headers=headers or self._fenced(uid))

    def add_worker(self, name, url=NOWHERE, handlers=("scheduled",), space="default", **more):
        return (
            self.post(WORKER, name, worker_spec(url, handlers, **more), space).raise_for_status().json()["resourceUid"]
        )

    def add_trigger(self, name, worker_uid, cron="0 3 * * *", space="default", form=TRIGGER, zone=None):
        spec = trigger_spec(worker_uid, cron, zone)
        return (
            self.post(ZONED if zone and form == TRIGGER else form, name, spec, space)
            .raise_for_status()
            .json()["resourceUid"]
        )

    def set_cron(self, uid, cron):
        self.put(uid, self.get(uid)["spec"] | {"cron": cron}).raise_for_status()

    def get(self, uid):
        return self.http.get(f"{V2}/resources/{uid}").raise_for_status().json()

    def resources(self, **filters):
        return self.pages(f"{V2}/resources", filters)

    def generations(self):
        """{uid: generation}, which any write of a spec changes."""
        return {resource["uid"]: resource["generation"] for resource in self.resources()}

    def triggers(self):
        """{name: (worker's name, cron, uid)}"""
        everything = self.resources()
        names = {resource["uid"]: resource["name"] for resource in everything}
        return {
            r["name"]: (names[r["spec"]["worker"]["resourceUid"]], r["spec"]["cron"], r["uid"])
            for r in everything
            if r["form"] not in (WORKER, ENDPOINT)
        }

    def runs(self, **filters):
        return self.pages(f"{OWN}/runs", filters)

    def fire(self, name):
        """A manual run, once it has ended."""
        run = self.http.post(f"{OWN}/runs", json={"space": "default", "name": name}).raise_for_status().json()
        route = f"{OWN}/runs/{run['id']}"
        return wait_for(lambda: (now := self.http.get(route).json())["outcome"] != "running" and now, every=0.01)

    def finished_runs(self, count):
        finished = [run for run in self.runs() if run["outcome"] != "running"]
        return finished if len(finished) >= count else None

    def wait_for_the_scheduler(self):
        """After a jump of the clock, `status` and the page say that it is behind, until its next heartbeat."""
        wait_for(lambda: not self.http.get(f"{OWN}/status").json()["scheduler"]["behind"])

    def pages(self, path, query):
        items = []
        while True:
            page = self.http.get(path, params=query).raise_for_status().json()
            items += page["items"]
            if page["nextCursor"] is None:
                return items
            query = query | {"cursor": page["nextCursor"]}

    def _fenced(self, uid):
        generation = self.http.get(f"{V2}/resources/{uid}").json().get("generation", 1)
        return new_key() | {"Takoform-Expected-Generation": str(generation)}
