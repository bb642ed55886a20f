"""Two receivers on one route are an error if, and only if, one hides the other's work."""

import functools
import importlib
import sys
from types import SimpleNamespace

import flask
import httpx
import pytest

from cyclic_trigger import Receiver
from tests.receiver.harness import GO, said

CLASH = r"Two receivers answer .*/\.well-known/cyclic-trigger/go, so .* Give each its own path"


@pytest.fixture(params=["asgi", "wsgi"])
def wrap(request):
    return lambda app, work, path="": getattr(Receiver(work, path=path), request.param)(app)


class Job:
    def run(self):
        pass


JOB = Job()


def clean_up():
    pass


def send_digest():
    pass


def closure_over(value):
    return lambda: value


def with_default(value):
    return lambda value=value: value


@pytest.mark.parametrize(("inner", "outer"), [("", ""), ("", "/"), ("/a", "/a/"), ("/é", "/%C3%A9")])
def test_two_jobs_on_one_route_are_an_error(wrap, inner, outer):
    app = wrap(wrap(None, clean_up, inner), print, "/between")
    with pytest.raises(ValueError, match=CLASH):
        wrap(app, send_digest, outer)


@pytest.mark.parametrize(
    "make_work", [closure_over, with_default, lambda value: Job().run, lambda value: functools.partial(print, value)]
)
def test_the_same_code_with_other_values_is_another_job(wrap, make_work):
    app = wrap(None, make_work("orders"))
    with pytest.raises(ValueError, match=CLASH):
        wrap(app, make_work("invoices"))


@pytest.mark.parametrize(
    "make_work", [lambda: clean_up, lambda: JOB.run, lambda: closure_over(JOB), lambda: with_default(JOB)]
)
def test_an_app_can_be_wrapped_again_with_the_same_job(call, make_work):
    assert said(call(Receiver(make_work()), Receiver(make_work()))) == (None, None)


def test_separate_apps_do_not_clash(call):
    done = []
    for name in ("first", "second"):
        said(call(Receiver(functools.partial(done.append, name))))
    assert done == ["first", "second"]


def test_one_inner_chain_can_be_wrapped_for_two_apps(wrap):
    shared = wrap(None, print, "/shared")
    wrap(shared, clean_up)
    second = wrap(shared, send_digest)
    with pytest.raises(ValueError, match=CLASH):
        wrap(second, clean_up)


def test_middleware_between_two_receivers_may_lead_another_path_to_the_inner():
    done = []
    inner = Receiver(lambda: done.append("inner")).wsgi()

    @functools.wraps(inner)
    def strip_prefix(environ, start_response):
        return inner(environ | {"PATH_INFO": environ["PATH_INFO"].removeprefix("/v1")}, start_response)

    app = Receiver(lambda: done.append("outer")).wsgi(strip_prefix)
    with httpx.Client(transport=httpx.WSGITransport(app), base_url="http://service") as http:
        http.post(GO, content=b"{}")
        http.post(f"/v1{GO}", content=b"{}")
    assert done == ["outer", "inner"]


RELOADED = """
from cyclic_trigger import Receiver
from shared_app import app

def clean_up():
    app.config["RUNS"] += 1

app.wsgi_app = Receiver(clean_up).wsgi(app.wsgi_app)
"""


def test_a_module_that_wraps_a_shared_app_can_be_reloaded(tmp_path, monkeypatch):
    app = flask.Flask(__name__)
    app.config["RUNS"] = 0
    monkeypatch.setitem(sys.modules, "shared_app", SimpleNamespace(app=app))
    (tmp_path / "reloaded_jobs.py").write_text(RELOADED)
    monkeypatch.syspath_prepend(tmp_path)
    importlib.reload(importlib.import_module("reloaded_jobs"))
    app.test_client().post(GO, data="{}")
    assert app.config["RUNS"] == 1
