import pytest

from tests.support.api import NOWHERE
from tests.support.command import takoform_cron
from tests.support.servers import Response, stuck_service

BROKEN = {
    "login page": (lambda request: Response(body=b"<html>Sign in"), "login or catch-all page"),
    "redirect": (lambda request: Response(308, headers={"Location": "/go/"}), 'redirect to "/go/"'),
    "no route": (lambda request: Response(404), "Serve POST /.well-known/cyclic-trigger/go"),
    "fault": (lambda request: Response(body={"fault": "No disk."}), 'fault: "No disk."'),
    "plain text": (lambda request: Response(headers={"Content-Type": "text/plain"}), 'Content-Type is "text/plain"'),
    "results": (lambda request: Response(body={"deleted": 3}), 'It has "deleted"'),
    "errors as 400": (lambda request: Response(200 if request.body == b"{}" else 400), "broken JSON: HTTP 400"),
    "hang-up": (lambda request: None, "The connection broke"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_it_names_what_is_wrong(service, name):
    service.respond, words = BROKEN[name]
    ran = takoform_cron("probe", service.url)
    [failure] = [line for line in ran.out.splitlines() if line.startswith("FAILED")]
    assert (ran.code, words in failure) == (1, True), failure


def test_it_takes_the_whole_url_too_and_sends_no_token(service):
    service.respond = lambda request: Response(body=b'\xef\xbb\xbf{"fault":null}')
    ran = takoform_cron("probe", f"{service.url}/api/.well-known/cyclic-trigger/go", TAKOFORM_TOKEN="secret")
    assert ran.code == 0
    assert {(request.path, "authorization" in request.headers) for request in service.requests} == {
        ("/api/.well-known/cyclic-trigger/go", False)
    }


def test_it_passes_a_receiver_that_skips_and_says_so(service):
    service.respond = lambda request: Response(headers={"Cyclic-Trigger": "skipped;reason=busy"})
    ran = takoform_cron("probe", service.url)
    assert (ran.code, "started none" in ran.out) == (0, True)


def test_a_service_that_never_answers_is_a_finding():
    with stuck_service() as service:
        ran = takoform_cron("probe", service.url, "--timeout", 0.2)
    assert (ran.code, "Timed out" in ran.out) == (1, True)


@pytest.mark.parametrize(
    ("url", "words"),
    [(NOWHERE, "No connection"), ("http://[::1]x:1", "malformed"), ("api.example", "must start with http")],
)
def test_it_exits_2_when_it_cannot_tell(url, words):
    ran = takoform_cron("probe", url)
    assert (ran.code, words in ran.err) == (2, True)


def test_it_sends_a_token_and_headers_from_files_and_shows_neither(service, tmp_path):
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbfhunter2-token\r\n")
    (tmp_path / "headers").write_bytes(b"X-Key: hunter2:key\r\n\r\n")
    service.respond = lambda request: Response(body={"fault": str(request.headers)})
    files = ["--token-file", tmp_path / "token", "--headers-file", tmp_path / "headers"]
    ran = takoform_cron("probe", service.url, *files)
    assert {(request.headers["authorization"], request.headers["x-key"]) for request in service.requests} == {
        ("Bearer hunter2-token", "hunter2:key")
    }
    assert ("Bearer [secret]" in ran.out, "hunter2" in ran.out) == (True, False)


@pytest.mark.parametrize(
    ("option", "content", "words"),
    [
        ("--token-file", None, "No such file"),
        ("--token-file", "\n", "not empty"),
        ("--headers-file", "hunter2", "Name: value"),
        ("--headers-file", "Host: hunter2", "break the call"),
    ],
)
def test_a_bad_file_of_secrets_is_refused(service, tmp_path, option, content, words):
    if content is not None:
        (tmp_path / "hunter2").write_text(content)
    ran = takoform_cron("probe", service.url, option, tmp_path / "hunter2")
    assert (ran.code, words in ran.err, "hunter2" in ran.err, service.requests) == (2, True, False, [])


def test_a_token_does_not_leave_the_machine_in_plain_http(tmp_path, monkeypatch):
    monkeypatch.delattr("pulumi_takoform.client.probe._probe")
    (tmp_path / "token").write_text("hunter2")
    ran = takoform_cron("probe", "http://api.example", "--token-file", tmp_path / "token")
    assert (ran.code, "only to loopback" in ran.err) == (2, True)
