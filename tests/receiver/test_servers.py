"""The receiver under real uvicorn and real gunicorn."""

from functools import partial

import pytest

from scripts import sandbox
from tests.receiver.harness import FAILED, GO, served
from tests.support.command import takoform_cron
from tests.support.settings import put_settings

pytestmark = pytest.mark.slow
SERVERS = {"asgi": "uvicorn", "wsgi": "gunicorn"}


@pytest.fixture(scope="module", params=["asgi_plain", "asgi_async", "wsgi_plain", "wsgi_async"])
def http(request, tmp_path_factory):
    interface, mood = request.param[:4], tmp_path_factory.mktemp("server") / "mood"
    with served(SERVERS[interface], f"tests.receiver.served:{request.param}", mood.parent, MOOD_FILE=str(mood)) as http:
        http.mood, http.interface = mood, interface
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
def test_alone_it_serves_the_one_route_to_a_caller_with_its_token(interface, tmp_path):
    with served(SERVERS[interface], f"tests.receiver.served:{interface}_alone", tmp_path) as http:
        for token, keys in [("sécret", ["fault"]), ("secret", [])]:
            headers = {"Authorization": f"Bearer {token}".encode()}
            assert list(http.post(f"/t%C3%A2ches{GO}", content=b"{}", headers=headers).json()) == keys
        other = http.post("/", content=b"{}")
        assert (other.status_code, other.headers["content-type"]) == (404, "application/json")
    assert "Traceback" not in http.log.read_text()


@pytest.mark.parametrize(("example", "server"), [("fastapi", "uvicorn"), ("flask", "gunicorn"), ("django", "gunicorn")])
def test_the_host_wakes_each_job_of_an_example_past_its_login(example, server, host, tmp_path):
    jobs = ["cleanup", "digest", "rebuild"]
    environment = {"CRON_HOST": host.url, "CRON_TOKEN": "hunter2"}
    with served(server, "app:app", tmp_path, cwd=sandbox.ROOT / "examples" / example, **environment) as http:
        assert http.get("/").status_code == http.post(f"/jobs/other{GO}", content=b"{}").status_code == 401
        for count, job in enumerate(jobs, 1):
            url = str(http.base_url.join(f"/jobs/{job}"))
            assert "token" in http.post(url + GO, content=b"{}").json()["fault"]
            host.add_trigger(job, worker := host.add_worker(f"{job}-worker", url))
            put_settings(host, worker, [url], token="hunter2").raise_for_status()
            assert takoform_cron("fire", job, **host.environment).code == 0
            assert [run["outcome"] for run in sandbox.wait_for(partial(host.finished_runs, count))] == [
                "accepted"
            ] * count
            assert http.get("/", headers={"Cookie": "session=1"}).json() == jobs[:count]


def test_receivers_mounted_under_their_own_paths_are_separate_workers(host, tmp_path):
    with served("uvicorn", "tests.receiver.served:jobs", tmp_path) as http:
        for job in ("digest", "cleanup"):
            host.add_trigger(job, host.add_worker(f"{job}-worker", str(http.base_url.join(f"/jobs/{job}"))))
            assert takoform_cron("fire", job, **host.environment).code == 0
        assert http.get("/").json() == ["digest", "cleanup"]
