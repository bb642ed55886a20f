"""A stand-in for a Host API v1 or v1beta1 host, with the statuses and codes that upstream's reference host gives."""

import hashlib
import itertools
import json
import re
import threading

from tests.support.api import TOKEN
from tests.support.servers import Response
from tests.support.workers import WORKERS

TRIGGER = "WorkerCronTrigger"


class RefusalError(Exception):
    pass


def digest(value):
    return "sha256:" + hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


class StandInV1:
    """Call it with a request. Like some real hosts, its messages only repeat the code."""

    def __init__(self, api="v1beta1", *, asynchronous=False, space="default"):
        self.api = api
        self.group = "edge.forms.takoform.com" + ("/v1beta1" if api == "v1beta1" else "")
        self.asynchronous = asynchronous
        self.misfits = set()
        """The versions of the trigger's Form that need another runtime than the workers have."""
        kinds = (TRIGGER, "ModuleWorker", "WorkerDeployment", "WorkerVersion")
        self.forms = {(kind, "0.1.0"): digest(kind) for kind in kinds}
        self.forms[TRIGGER if api == "v1" else "ModuleWorker", "0.2.0"] = digest("newer")
        self.resources, self._replies, self._operations = {}, {}, {}
        self._numbers, self._lock = itertools.count(1), threading.Lock()
        for worker, versions in WORKERS.items():
            self._store(space, "ModuleWorker", "0.1.0", worker, {})
            for version, handlers in versions.items():
                self._store(space, "WorkerVersion", "0.1.0", version, {"handlers": handlers})
            if versions:
                spec = {
                    "worker": {"name": worker},
                    "versions": [{"workerVersion": {"name": name}} for name in versions],
                }
                self._store(space, "WorkerDeployment", "0.1.0", f"{worker}-live", spec)

    def triggers(self):
        found = {name: r for (_, kind, name), r in self.resources.items() if kind == TRIGGER}
        return {
            name: (r["spec"]["worker"]["name"], r["spec"]["cron"], r["metadata"]["uid"]) for name, r in found.items()
        }

    def __call__(self, request):
        with self._lock:
            try:
                return self._route(request)
            except RefusalError as refusal:
                status, code = refusal.args
                return Response(status, {"error": {"code": code, "message": code, "retryable": False}})

    def _route(self, request):
        root = f"/apis/forms.takoform.com/{self.api}"
        if request.headers.get("authorization") != f"Bearer {TOKEN}":
            raise RefusalError(401, "unauthenticated")
        if request.path == f"/.well-known/takoform/{self.api}":
            endpoints = {"api": f"http://{request.headers['host']}{root}"}
            return Response(200, {"api_versions": [f"forms.takoform.com/{self.api}"], "endpoints": endpoints})
        match request.method, request.path.removeprefix(root).replace(self.group, "GROUP").split("/")[1:]:
            case "GET", ["support", "forms"]:
                verbs = ["create", "read", "update", "delete"]
                return Response(
                    200, {"profiles": [{"formRef": self._ref(*form), "operations": verbs} for form in self.forms]}
                )
            case "POST", ["resources", "prepare"]:
                return Response(200, {"review": {"prepareDigest": self._prepare(request)}})
            case "GET", ["resources", "GROUP", kind, name]:
                return Response(200, self._addressed(request, kind, name))
            case "PUT" | "DELETE", ["resources", "GROUP", kind, name]:
                return self._once(request, kind, name)
            case "GET", ["operations", operation]:
                if operation not in self._operations:
                    raise RefusalError(404, "operation_not_found")
                return Response(200, {"id": operation, **next(self._operations[operation])}, {"Retry-After": "0"})
        raise RefusalError(404, "resource_not_found")

    def _ref(self, kind, version):
        return {
            "apiVersion": self.group,
            "kind": kind,
            "definitionVersion": version,
            "schemaDigest": self.forms[kind, version],
        }

    def _store(self, space, kind, version, name, spec, old=None):
        uid = old["metadata"]["uid"] if old else f"uid-{next(self._numbers)}"
        generation = int(old["metadata"]["generation"]) + (spec != old["spec"]) if old else 1
        ready = {"type": "Ready", "status": "True", "reason": "Available"}
        if kind == "ModuleWorker" and not WORKERS[name]:
            ready |= {"status": "False", "reason": "Provisioning"}
        elif kind == "ModuleWorker" and not all("fetch" in handlers for handlers in WORKERS[name].values()):
            ready |= {"status": "False", "reason": "UnsupportedCapability"}
        self.resources[space, kind, name] = {
            "form": {"formRef": self._ref(kind, version)},
            "metadata": {"name": name, "space": space, "uid": uid, "generation": str(generation)},
            "spec": spec,
            "status": {"conditions": [ready]},
        }
        return self.resources[space, kind, name]

    def _addressed(self, request, kind, name):
        query = request.query
        wanted = {"space", "definitionVersion", "schemaDigest"} | (
            {"group", "kind"} if self.api == "v1beta1" else set()
        )
        if query.keys() != wanted:
            raise RefusalError(400, "invalid_argument")
        if self.forms.get((kind, query["definitionVersion"])) != query["schemaDigest"]:
            raise RefusalError(404, "form_unknown")
        found = self.resources.get((query["space"], kind, name))
        if found is None or found["form"]["formRef"]["definitionVersion"] != query["definitionVersion"]:
            raise RefusalError(404, "resource_not_found")
        return found

    def _current(self, request, taken):
        """The resource that the request's fence names, or None for a create."""
        body, fence = request.json, request.headers.get("takoform-expected-generation")
        current = self.resources.get((body["metadata"]["space"], body["kind"], body["metadata"]["name"]))
        if fence is None and current:
            raise RefusalError(*taken)
        if fence is not None and current is None:
            raise RefusalError(404, "resource_not_found")
        if current and fence != current["metadata"]["generation"]:
            raise RefusalError(412, "generation_conflict")
        return current

    def _prepare(self, request):
        if "cron" in (spec := request.json["spec"]) and not re.fullmatch(r"([0-5]?\d|\*\S*)( \S+){4}", spec["cron"]):
            raise RefusalError(400, "invalid_argument")
        if request.json["form"]["formRef"]["definitionVersion"] in self.misfits:
            raise RefusalError(400, "invalid_argument")
        current = self._current(request, taken=(400, "invalid_argument"))
        return digest([request.json["metadata"], request.json["spec"], current and current["metadata"]])

    def _once(self, request, kind, name):
        key = request.headers.get("idempotency-key")
        if key is None:
            raise RefusalError(400, "invalid_argument")
        if key in self._replies:
            body, reply = self._replies[key]
            made = reply.body.get("metadata") if isinstance(reply.body, dict) else None
            if not made or any(r["metadata"]["uid"] == made["uid"] for r in self.resources.values()):
                if body != request.body:
                    raise RefusalError(400, "invalid_argument")
                return reply
        change = self._put if request.method == "PUT" else self._delete
        reply = self._later(change, request, kind, name) if self.asynchronous else change(request, kind, name)
        self._replies[key] = (request.body, reply)
        return reply

    def _later(self, change, *arguments):
        try:
            body = change(*arguments).body
            end = {"result": {"resource": body} if body else {"deleted": True}}
        except RefusalError as refusal:
            end = {"error": {"code": refusal.args[1], "message": refusal.args[1]}}
        operation = f"op_{len(self._operations) + 1}"
        self._operations[operation] = itertools.chain([{"done": False}], itertools.repeat({"done": True, **end}))
        return Response(202, {"operation": {"id": operation, "done": False}})

    def _put(self, request, kind, name):
        body = request.json
        current = self._current(request, taken=(412, "generation_conflict"))
        if current and body.get("expectedUid", current["metadata"]["uid"]) != current["metadata"]["uid"]:
            raise RefusalError(409, "uid_mismatch")
        versions = WORKERS.get(body["spec"]["worker"]["name"])
        if versions is None:
            raise RefusalError(404, "resource_not_found")
        if not versions or not all("scheduled" in handlers for handlers in versions.values()):
            raise RefusalError(422, "unsupported_capability")
        if body["review"]["prepareDigest"] != self._prepare(request) or body["apiVersion"] != self.group:
            raise RefusalError(400, "invalid_argument")
        version = body["form"]["formRef"]["definitionVersion"]
        return Response(
            200 if current else 201, self._store(body["metadata"]["space"], kind, version, name, body["spec"], current)
        )

    def _delete(self, request, kind, name):
        if "takoform-expected-generation" not in request.headers:
            raise RefusalError(400, "invalid_argument")
        generation = self._addressed(request, kind, name)["metadata"]["generation"]
        if request.headers["takoform-expected-generation"] != generation:
            raise RefusalError(412, "generation_conflict")
        if request.headers.get("if-match", f'"{generation}"') != f'"{generation}"':
            raise RefusalError(412, "revision_conflict")
        if kind != TRIGGER and name.removesuffix("-live") in (worker for worker, _, _ in self.triggers().values()):
            raise RefusalError(409, "dependency_in_use")
        del self.resources[request.query["space"], kind, name]
        return Response(204, b"")
