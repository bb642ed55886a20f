"""A stand-in for a Host API v2 host with the official Forms, written from the specification.

Every change is asynchronous, and it has Takoserver's traps.
"""

import itertools
import threading
import uuid

from tests.support.api import TOKEN, V2
from tests.support.servers import Response
from tests.support.workers import WORKERS

FORMS = "https://edge.forms.takoform.com/forms"
TRIGGER = f"{FORMS}/WorkerCronTrigger/0.3.0/"


def problem(status, code):
    return Response(status, {"type": "about:blank", "title": code, "status": status, "code": code})


class StandInV2:
    def __init__(self, offerings=None):
        self.offerings = offerings
        self.fail_next = None
        """The code with which the next accepted change fails."""
        self.resources, self._operations, self._replies = {}, {}, {}
        self._lock = threading.Lock()
        for name, versions in WORKERS.items():
            worker = self._add(f"{FORMS}/ModuleWorker/0.3.0/", name, {})
            made = [self._add(f"{FORMS}/WorkerVersion/0.5.0/", v, {"handlers": h}) for v, h in versions.items()]
            shares = [{"workerVersion": {"resourceUid": version["uid"]}} for version in made]
            spec = {"worker": {"resourceUid": worker["uid"]}, "versions": shares}
            live = {"observed": {"ready": True, "active": True}}
            form = f"{FORMS}/WorkerDeployment/0.4.0/"
            active = self._add(form, f"{name}-live", spec, **live)["uid"] if made else None
            worker["observed"] = {"activeDeploymentUid": active, "ready": bool(made)}

    def named(self, name):
        return next((resource for resource in self.resources.values() if resource["name"] == name), None)

    def triggers(self):
        found = [r for r in self.resources.values() if r["form"] == TRIGGER]
        return {r["name"]: (self._worker_of(r)["name"], r["observed"].get("cron"), r["uid"]) for r in found}

    def __call__(self, request):
        if request.path == "/.well-known/takoform/v2":
            return Response(
                200,
                {
                    "api": "forms.takoform.com/v2",
                    "baseUrl": f"http://{request.headers['host']}{V2}",
                    "capabilities": {"offerings": self.offerings is not None},
                    "limits": {"maxPageSize": 10, "replayWindowSeconds": 3600},
                },
            )
        if request.headers.get("authorization") != f"Bearer {TOKEN}":
            return problem(401, "unauthenticated")
        with self._lock:
            if request.method == "GET":
                return self._read(request.path.removeprefix(V2).split("/")[1:], request.query)
            key = request.headers["idempotency-key"]
            reply = self._replies.get(key) or self._change(request)
            if reply.status == 202:
                self._replies[key] = reply
            return reply

    def _add(self, form, name, spec, space="default", **more):
        uid = uuid.uuid4().hex
        state = {"generation": 1, "phase": "idle", "spec": spec, "observed": {}, "lastOperation": "op-0"}
        state["observedGeneration"] = 1
        self.resources[uid] = {"uid": uid, "form": form, "space": space, "name": name, **state, **more}
        return self.resources[uid]

    def _worker_of(self, trigger):
        return self.resources[trigger["spec"]["worker"]["resourceUid"]]

    def _read(self, path, query):
        match path:
            case ["support"]:
                verbs = ["create", "read", "update", "delete"] if query["form"] == TRIGGER else []
                return Response(200, {"form": query["form"], "supported": bool(verbs), "operations": verbs})
            case ["offerings"]:
                return Response(200, {"items": self.offerings, "nextCursor": None})
            case ["resources"]:
                filters = {name: query[name] for name in ("space", "name", "form") if name in query}
                found = [r for uid, r in sorted(self.resources.items()) if uid > query.get("cursor", "")]
                found = [r for r in found if filters.items() <= r.items()]
                return Response(200, {"items": found[:10], "nextCursor": found[9]["uid"] if found[10:] else None})
            case ["resources", uid]:
                return Response(200, self.resources[uid]) if uid in self.resources else problem(410, "gone")
            case ["operations", operation]:
                return Response(200, next(self._operations[operation]))
        return problem(404, "not_found")

    def _change(self, request):
        if request.method == "POST":
            body = request.json
            if self.named(body["name"]):
                return problem(409, "name_conflict")
            if self.offerings is not None and body.get("offering") not in self.offerings:
                return problem(409, "offering_changed")
            return self._accept("create", self._add(**body))
        resource = self.resources.get(request.path.rpartition("/")[2])
        if resource is None:
            return problem(410, "gone")
        if resource["phase"] == "pending":
            return problem(409, "resource_busy")
        if request.headers["takoform-expected-generation"] != str(resource["generation"]):
            return problem(409, "generation_conflict")
        resource["generation"] += 1
        if request.method == "PUT":
            resource["spec"] = request.json["spec"]
        return self._accept("update" if request.method == "PUT" else "delete", resource)

    def _accept(self, action, resource):
        worker = self._worker_of(resource)
        failure, self.fail_next = self.fail_next, None
        if action != "delete" and not all("scheduled" in handlers for handlers in WORKERS[worker["name"]].values()):
            failure = "invalid_spec"
        if action != "delete" and not worker["observed"]["ready"]:
            resource["phase"], end = "pending", {"status": "reconciling"}
        elif failure:
            resource["phase"], end = "error", {"status": "failed", "error": {"code": failure, "message": failure}}
        else:
            resource["phase"], end = "idle", {"status": "succeeded"}
            resource["observed"] = {"cron": resource["spec"]["cron"], "nextMatchAt": "2027-01-05T03:00:00Z"}
            if action == "delete":
                del self.resources[resource["uid"]]
        operation = {"id": f"op-{len(self._operations) + 1}", "resourceUid": resource["uid"], "action": action}
        operation["generation"] = resource["generation"]
        self._operations[operation["id"]] = itertools.chain(
            [operation | {"status": "running"}], itertools.repeat(operation | end)
        )
        return Response(202, operation | {"status": "queued"}, {"Retry-After": "1"})
