"""The receiver under real uvicorn and real gunicorn."""

import os
import sys
from contextlib import contextmanager

import httpx
import pytest

from scripts import sandbox
from tests.support.command import takoform_cron

GO = "/.well-known/cyclic-trigger/go"
FAILED = "The work failed. See the service's log."


@contextmanager
def served(interface, app, folder, cwd=sandbox.ROOT):
    port, mood, log = sandbox.free_port(), folder / "mood", folder / "log"
    mood.write_text("")
    command = {
        "asgi": ["uvicorn", "--port", port, "--lifespan", "on"],
        "wsgi": ["gunicorn", "--bind", f"127.0.0.1:{port}", "--no-control-socket"],
    }[interface]
    env = os.environ | {"MOOD_FILE": str(mood)}
    with (
        sandbox.server([sys.executable, "-m", *command, app], port, log, cwd=cwd, env=env),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as http,
    ):
        http.mood, http.log, http.interface = mood, log, interface
        yield http


@pytest.fixture(scope="module", params=["asgi_plain", "asgi_async", "wsgi_plain", "wsgi_async"])
def http(request, tmp_path_factory):
    with served(request.param[:4], f"tests.receiver.served:{request.param}", tmp_path_factory.mktemp("server")) as http:
        yield http


# method, body, what the work does; whether the work runs, and words of the fault
CASES = [
    ("POST", b"{}", "", True, None),
    ("POST", b" {\r\n }\n", "", True, None),
    ("POST", b"\xef\xbb\xbf{}", "", True, None),
    ("POST", "{}".encode("utf-16"), "", True, None),
    ("POST", [b"{", b"}"], "", True, None),
    ("POST", b"{}".ljust(1024), "", True, None),
    ("POST", b"{}", "fault", True, "The disk is full."),
    ("POST", b"{}", "blank fault", True, FAILED),
    ("POST", b"{}", "exception", True, FAILED),
    ("POST", b"{}", "exit", True, FAILED),
    ("GET", b"", "", False, "is a POST"),
    ("PUT", b"{}", "", False, "is a POST"),
    ("OPTIONS", b"", "", False, "is a POST"),
    ("POST", b"", "", False, "not JSON"),
    ("POST", b"{", "", False, "not JSON"),
    ("POST", b"\xff{}", "", False, "not JSON"),
    ("POST", b"[" * 1024, "", False, "not JSON"),
    ("POST", b"[]", "", False, "no payload"),
    ("POST", b"null", "", False, "no payload"),
    ("POST", b'{"job": "all"}', "", False, "no payload"),
    ("POST", b"{}".ljust(1025), "", False, "over 1024 bytes"),
    ("POST", [b"{}", b" " * 2000], "", False, "over 1024 bytes"),
]


def test_the_table_of_cases(http):
    for case in CASES:
        method, body, mood, runs, fault = case
        http.mood.write_text(mood)
        before = http.get("/").json()["runs"]
        reply = http.request(method, GO, content=iter(body) if isinstance(body, list) else body)
        assert (reply.status_code, reply.headers["content-type"]) == (200, "application/json"), case
        assert (reply.content == b"{}") if fault is None else (fault in reply.json()["fault"]), case
        assert "hunter2" not in reply.text
        assert http.get("/").json()["runs"] == before + runs, case
    assert "hunter2" in http.log.read_text()


def test_everything_else_goes_to_the_app(http):
    before = http.get("/").json()
    assert before["started"] == (http.interface == "asgi")
    for path in ("/.well-known/cyclic-trigger/GO", f"{GO}/", f"{GO}/on", f"/v1{GO}"):
        assert http.post(path, content=b"{}").json() == before


def test_probe_passes_it(http):
    http.mood.write_text("")
    ran = takoform_cron("probe", http.base_url, "--format", "json")
    assert (ran.code, [check["ok"] for check in ran.json["checks"]]) == (0, [True] * 4)


@pytest.mark.parametrize("interface", ["asgi", "wsgi"])
def test_alone_it_serves_the_one_route(interface, tmp_path):
    with served(interface, f"tests.receiver.served:{interface}_alone", tmp_path) as http:
        assert http.post(GO, content=b"{}").content == b"{}"
        other = http.post("/", content=b"{}")
        assert (other.status_code, other.headers["content-type"]) == (404, "application/json")
    assert "Traceback" not in http.log.read_text()


@pytest.mark.parametrize(("example", "interface"), [("fastapi", "asgi"), ("flask", "wsgi"), ("django", "wsgi")])
def test_the_host_wakes_each_example(example, interface, host, tmp_path):
    with served(interface, "app:app", tmp_path, cwd=sandbox.ROOT / "examples" / example) as http:
        host.add_trigger("cleanup", host.add_worker("api", str(http.base_url)))
        assert http.get("/").json() == {"cleanups": 0}
        assert takoform_cron("fire", "cleanup", "--format", "json", **host.environment).json["outcome"] == "accepted"
        assert http.get("/").json() == {"cleanups": 1}


def test_receivers_mounted_under_their_own_paths_are_separate_workers(host, tmp_path):
    with served("asgi", "tests.receiver.served:jobs", tmp_path) as http:
        for job in ("digest", "cleanup"):
            host.add_trigger(job, host.add_worker(f"{job}-worker", str(http.base_url.join(f"/jobs/{job}"))))
            assert takoform_cron("fire", job, **host.environment).code == 0
        assert http.get("/").json() == ["digest", "cleanup"]
