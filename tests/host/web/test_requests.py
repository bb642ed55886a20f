"""Sessions and odd requests, with no browser. Rights are in tests/host/api/test_access.py."""

from contextlib import ExitStack

import pytest
from sqlalchemy import select

from pulumi_takoform.host.store.access import sessions
from tests.host.web.scene import visiting
from tests.support.api import OWN, TOKEN
from tests.support.hosts import host_in_thread


@pytest.fixture
def visitor():
    with ExitStack() as stack:
        yield lambda host, token=None: stack.enter_context(visiting(host, token))


def test_a_session_ends_at_sign_out_after_a_week_and_with_the_hosts_token(sqlite_url, visitor):
    with host_in_thread(sqlite_url) as host:
        leaving, staying, copy = visitor(host, TOKEN), visitor(host, TOKEN), visitor(host)
        copy.cookies = dict(leaving.cookies)
        assert copy.get("/").status_code == 200
        with host.database.engine.connect() as connection:
            stored = str(connection.execute(select(sessions.sessions)).all())
        assert not any(secret in stored for secret in (TOKEN, *leaving.cookies.values()))
        leaving.post("/sign-out")
        assert copy.get("/").status_code == 303
    with host_in_thread(sqlite_url, token="another-token") as host:
        assert staying.get(host.url).status_code == 303
    with host_in_thread(sqlite_url) as host:
        assert staying.get(host.url).status_code == 200
        host.clock.set(host.clock.now() + 7 * 86_400 + 600)
        assert staying.get(host.url).status_code == 303


def test_a_token_keeps_only_its_newest_sessions(database_url, visitor, monkeypatch):
    monkeypatch.setattr(sessions, "MOST_PER_TOKEN", 2)
    with host_in_thread(database_url) as host:
        people = [visitor(host, token) for token in (host.add_token("kim", "read"), TOKEN, TOKEN, TOKEN)]
        assert [http.get("/").status_code for http in people] == [200, 303, 200, 200]


def test_where_a_sign_in_leads_and_what_it_takes(host, visitor):
    http = visitor(host)
    for wanted in ("//other.example", "/\\other.example", "https://other.example", "/?\r\nX: y", "/sign-out", "/é"):
        assert http.post("/sign-in", data={"token": TOKEN, "next": wanted}).headers["Location"] == "/"
    pasted = http.post("/sign-in", data={"token": f" {TOKEN}\n", "next": "/timeline?q=a"})
    assert pasted.headers["Location"] == "/timeline?q=a"
    assert "Secure" not in pasted.headers["Set-Cookie"]
    proxied = http.post("/sign-in", data={"token": TOKEN}, headers={"Origin": "https://cron.example"})
    assert {"Secure", "HttpOnly", "SameSite=Lax"} <= set(proxied.headers["Set-Cookie"].split("; "))
    for body, status in ((b"", 403), (b"token=takoform_%ff%00", 403), (b"\xff", 403), (b"x" * 100_000, 400)):
        refused = http.post("/sign-in", content=body)
        assert (refused.status_code, refused.headers.get("Set-Cookie")) == (status, None)


def test_over_plain_http_a_form_goes_by_its_origin(host, visitor):
    http = visitor(host)
    del http.headers["Sec-Fetch-Site"]
    for origin, status in ((host.url, 303), ("http://127.0.0.1:1", 403), ("null", 403), (None, 403)):
        headers = {"Origin": origin} if origin else {}
        assert http.post("/sign-in", data={"token": TOKEN}, headers=headers).status_code == status


def test_odd_requests_get_a_page_that_names_the_cause(database_url, visitor):
    with host_in_thread(database_url) as host:
        host.add_trigger("nightly", host.add_worker("api"))
        http, page = visitor(host, TOKEN), "/triggers/default/nightly"
        for path, form, status, words in [
            ("/?q=%00%ff&space=%00", None, 200, "No trigger found"),
            ("/?q=%25", None, 200, "No trigger found"),
            ("/timeline?q=%00&page=9", None, 200, "is due in the next 24 hours"),
            ("/?page=9007199254740991", None, 200, "nightly"),
            ("/?page=0", None, 400, "The page must be a whole number"),
            (f"{page}?before=9007199254740991", None, 200, "There are no older runs."),
            ("/triggers/default/%00", None, 404, "not a valid name"),
            ("/triggers/default/api", None, 404, "has no trigger"),
            ("/triggers", None, 404, "There is no such page."),
            ("/static/unknown.css", None, 404, "There is no such file."),
            (f"{page}/pause", {"reason": "x" * 501}, 400, "at most 500 characters"),
            (f"{page}/pause", {"seconds": "soon"}, 400, "must be a whole number"),
        ]:
            reply = http.request("POST" if form else "GET", path, data=form, headers={"Accept": "text/html"})
            assert (reply.status_code, words in reply.text) == (status, True), path
            assert reply.headers["Content-Security-Policy"].startswith("default-src 'none'")
            assert reply.headers["Cache-Control"] == "no-store"
        assert host.http.get(f"{OWN}/status").json()["paused"] == []
