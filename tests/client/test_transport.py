import time
from contextlib import closing
from email.utils import formatdate

import pytest

from pulumi_takoform.client.discovery import discover
from pulumi_takoform.client.errors import TakoformError, UncertainError
from pulumi_takoform.client.port import Attachment
from pulumi_takoform.client.settings import Settings, normal_endpoint
from pulumi_takoform.client.transport import Transport, idempotency_key
from tests.support.api import TOKEN
from tests.support.outside import any_host
from tests.support.servers import Response, serving
from tests.support.standin_v1 import StandInV1
from tests.support.standin_v2 import StandInV2, problem


def connect(server, prefer=None):
    return discover(Transport(Settings(server.url, TOKEN)), prefer)


def post(server, **settings):
    with closing(Transport(Settings(server.url, TOKEN, **settings))) as transport:
        return transport.request("POST", server.url, body={}, headers=idempotency_key())


def test_retries_back_off_keep_their_key_and_honour_retry_after(waits):
    replies = iter([Response(503), None, Response(500), Response(429, headers={"Retry-After": "17"}), Response()])
    with serving(lambda request: next(replies)) as server:
        assert post(server).status == 200
    assert len({request.headers["idempotency-key"] for request in server.requests}) == 1
    assert waits[0] < waits[2] < waits[3] == 17


def test_retry_after_may_be_a_date(waits):
    def respond(request):
        return Response(200 if waits else 503, headers={"Retry-After": formatdate(time.time() + 50, usegmt=True)})

    with serving(respond) as server:
        post(server)
    assert waits == [pytest.approx(50, abs=5)]


def test_retries_end_at_the_deadline(waits):
    with serving(lambda request: Response(503)) as server, pytest.raises(UncertainError, match="end after 20 s"):
        post(server, retry_seconds=20)
    assert sum(waits) == pytest.approx(20)


def test_a_wait_past_the_deadline_is_not_begun(waits):
    with (
        serving(lambda r: Response(429, headers={"Retry-After": "900"})) as server,
        pytest.raises(UncertainError, match="wait of 15 min"),
    ):
        post(server)
    assert (waits, len(server.requests)) == ([], 1)


def test_a_redirect_gets_no_token(service):
    redirect = Response(307, headers={"Location": f"{service.url}/.well-known/takoform/v2"})
    with serving(lambda request: redirect) as server, pytest.raises(TakoformError, match="redirects to"):
        connect(server)
    assert service.requests == []


def test_discovery_that_points_elsewhere_gets_no_token(outside, service):
    def elsewhere(request):
        request.headers["host"] = service.url.removeprefix("http://")
        return outside.behind(request)

    outside.respond = elsewhere
    with pytest.raises(TakoformError, match="same origin"):
        connect(outside)
    assert service.requests == []


def test_a_proxy_in_the_environment_gets_no_token(service, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", service.url)
    monkeypatch.setenv("NO_PROXY", "")
    with serving() as server:
        post(server)
    assert service.requests == []


def test_the_token_goes_over_plain_http_only_to_loopback():
    for endpoint in ("http://localhost:1", "http://127.0.0.2", "http://[::1]", "https://host.example"):
        assert TOKEN not in repr(Settings(endpoint, TOKEN))
    for endpoint in ("http://host.example", "http://127.0.0.1.example", "http://10.0.0.1"):
        with pytest.raises(TakoformError, match="only to loopback"):
            Settings(endpoint, TOKEN)


def test_a_host_that_echoes_the_token_does_not_get_it_into_an_error():
    echo = Response(403, {"error": {"code": "permission_denied", "message": f"\x1b[2J{TOKEN} may not"}})
    with serving(lambda request: echo) as server, pytest.raises(TakoformError) as error:
        post(server)
    assert str(error.value).endswith("\\x1b[2J[token] may not")


def test_an_endpoint_has_one_spelling():
    assert normal_endpoint(" HTTPS://Host.Example:443/\n") == "https://host.example"
    for bad in ("localhost:8787", "https://me:hunter2@host.example", "https://host.example/apis", "http://[::1"):
        with pytest.raises(TakoformError) as error:
            normal_endpoint(bad)
        assert "hunter2" not in str(error.value)


def test_discovery_picks_the_newest_api_that_has_the_trigger():
    apis = {"v2": StandInV2(), "v1": StandInV1("v1"), "v1beta1": StandInV1()}

    def respond(request):
        api = request.path.split("/")[3]
        if request.path.endswith("v2/support") and unsupported:
            return Response(200, {"form": request.query["form"], "supported": False, "operations": []})
        return apis[api](request)

    with serving(respond) as server:
        unsupported = False
        assert (connect(server).api, connect(server, prefer="v1beta1").api) == ("v2", "v1beta1")
        unsupported = True
        assert connect(server).api == "v1"
        apis["v1"].forms = apis["v1beta1"].forms = {("ModuleWorker", "0.1.0"): "sha256:0"}
        with pytest.raises(TakoformError, match=r"does not support .* v2 without .* v1 with .*ModuleWorker"):
            connect(server)


@pytest.mark.parametrize("reply", [Response(404, b"<html>"), Response(200, b"<html>")])
def test_a_web_site_is_not_a_host(reply):
    with serving(lambda request: reply) as server, pytest.raises(TakoformError, match="not a Takoform host"):
        connect(server)


@pytest.mark.parametrize(
    "twist",
    [
        lambda reply: Response(201, reply.body),
        lambda reply: Response(200, {}),
        lambda reply: Response(200, b"<html>"),
        lambda reply: Response(200, reply.body | {"status": "done"}),
        lambda reply: Response(200, reply.body | {"status": "succeeded", "action": "delete"}),
    ],
)
def test_an_unknown_shape_or_status_is_not_success(twist, waits):
    with any_host("v2") as server:
        host = connect(server)
        content = Attachment("good", "0 3 * * *", host.worker("default", "good", None).uid)
        server.respond = lambda request: twist(server.behind(request))
        with pytest.raises(UncertainError):
            host.create("default", "nightly", content)


def test_an_operation_is_polled_at_the_hosts_pace_and_its_404_is_not_the_resources(waits):
    with any_host("v2") as server:
        host = connect(server)
        made = host.create("default", "nightly", Attachment("good", "0 3 * * *", server.model.named("good")["uid"]))
        assert waits == [1, 1]
        server.respond = lambda r: problem(404, "not_found") if "operations" in r.path else server.behind(r)
        with pytest.raises(UncertainError, match="cannot be followed"):
            host.delete(made)


def test_a_wrong_digest_is_not_taken_for_a_missing_trigger():
    with any_host("v1beta1") as server:
        host = connect(server)
        made = host.create("default", "nightly", Attachment("good", "0 3 * * *"))
        server.model.forms["WorkerCronTrigger", "0.1.0"] = "sha256:0"
        with pytest.raises(TakoformError, match="form_unknown"):
            host.read("default", "nightly", made.uid)
