"""Each kind of host, with the same workers on it, behind a server that a test can make misbehave."""

from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from unittest import mock

from pulumi_takoform.client import waiting
from tests.support.api import NOWHERE, TOKEN, WORKER
from tests.support.hosts import host_in_thread
from tests.support.servers import Response, serving
from tests.support.standin_v1 import StandInV1
from tests.support.standin_v2 import StandInV2
from tests.support.workers import WORKERS

STAND_INS = {
    "v2": StandInV2,
    "v1": lambda: StandInV1("v1"),
    "v1beta1": StandInV1,
    "v1beta1-async": lambda: StandInV1(asynchronous=True),
}
KINDS = ["embedded", *STAND_INS]


def forward_to(api):
    def forward(request):
        reply = api.http.request(
            request.method, request.target, headers={"authorization": ""} | request.headers, content=request.body
        )
        return Response(reply.status_code, reply.content, {"Content-Type": reply.headers["content-type"]})

    return forward


def seed(api):
    for name, versions in WORKERS.items():
        weights = [10_000] if len(versions) == 1 else [9999, 1]
        spec = [
            {"url": f"{NOWHERE}/{v}", "handlers": h, "weight": w}
            for (v, h), w in zip(versions.items(), weights, strict=False)
        ]
        if spec:
            api.post(WORKER, name, {"versions": spec}).raise_for_status()


@contextmanager
def any_host(kind, database_url=None):
    """Yields the server in front. `respond` can be replaced; `behind` is the host's own; `model` has `triggers()`."""
    with ExitStack() as stack:
        if kind == "embedded":
            model = stack.enter_context(host_in_thread(database_url))
            seed(model)
            behind = forward_to(model)
        else:
            model = behind = STAND_INS[kind]()
        front = stack.enter_context(serving(behind))
        front.kind, front.model, front.behind = kind, model, behind
        front.environment = {"TAKOFORM_ENDPOINT": front.url, "TAKOFORM_TOKEN": TOKEN}
        yield front


@contextmanager
def instant_waits():
    """The client's waits take no real time, and move its clock instead. Yields the list of them."""
    waits = []
    clock = SimpleNamespace(monotonic=lambda: sum(waits), sleep=waits.append)
    with mock.patch.object(waiting, "time", clock):
        yield waits
