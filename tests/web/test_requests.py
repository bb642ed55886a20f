"""Sessions, rights and odd requests, with no browser. A session starts at one replica, and is used at the other."""

from contextlib import ExitStack

import httpx
import pytest
from sqlalchemy import select

from pulumi_takoform.host.api.rights import COOKIE_RIGHTS
from pulumi_takoform.host.store import sessions
from tests.support.api import OWN, TOKEN
from tests.support.hosts import host_in_thread
from tests.support.replicated import replicated

SAME_ORIGIN = {"Sec-Fetch-Site": "same-origin"}
TRIGGER = "/triggers/{space}/{name}"
LEAST_ROLE = {
    **dict.fromkeys(["GET /", "GET /timeline", f"GET {TRIGGER}"], "read"),
    **{f"{method} {TRIGGER}/{action}": "operate" for method in ("GET", "POST") for action in ("run", "pause")},
    f"POST {TRIGGER}/resume": "operate",
}


@pytest.fixture
def visitor():
    """Makes a client that signs in at `host` if it has a token, and then asks `then`."""
    with ExitStack() as stack:

        def make(host, token=None, then=None):
            http = httpx.Client(base_url=(then or host).url, headers=SAME_ORIGIN, trust_env=False, verify=False)
            stack.enter_context(http)
            if token:
                assert http.post(f"{host.url}/sign-in", data={"token": token}).status_code == 303
            return http

        yield make


def test_every_route_with_every_role_another_space_a_revoked_token_and_none(database_url, service, visitor):
    assert {" ".join(route) for route, role in COOKIE_RIGHTS.items() if role} == LEAST_ROLE.keys()
    with replicated(database_url) as (host, other):
        host.add_trigger("nightly", host.add_worker("api", service.url, space="prod"), "0 0 30 2 *", "prod")
        tokens = {role: host.add_token(role, role, "prod") for role in ("read", "operate", "write")}
        tokens |= {"host": TOKEN, "elsewhere": host.add_token("elsewhere", "write", "dev"), "none": None}
        tokens |= {"revoked": host.add_token("revoked", "write")}
        people = {who: visitor(host, token, other) for who, token in tokens.items()}
        host.http.delete(f"{OWN}/tokens/revoked").raise_for_status()
        host.add_token("revoked", "write")  # A new token of that name does not bring the session back.
        for route, least in LEAST_ROLE.items():
            method, path = route.format(space="prod", name="nightly").split()
            allowed = 200 if method == "GET" else path.rpartition("/")[0]
            expected = dict.fromkeys(["operate", "write", "host"], allowed) | dict.fromkeys(
                ["revoked", "none"], "/sign-in"
            )
            expected |= {"read": allowed if least == "read" else 403, "elsewhere": 403}
            replies = {who: http.request(method, path, params={"space": "prod"}) for who, http in people.items()}
            got = {who: r.headers.get("Location", "").partition("?")[0] or r.status_code for who, r in replies.items()}
            assert got == expected, route
        assert [run["asked_by"] for run in host.runs()] == ["host", "write", "operate"]
        for path in ("/", "/timeline", "/?q=nightly"):
            assert "prod" not in people["elsewhere"].get(path).text
        assert people["host"].get(f"{OWN}/triggers").status_code == 401, "the API never takes the cookie"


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
