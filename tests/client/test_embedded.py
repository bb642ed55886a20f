"""What the client does with the embedded host alone: its id, the swap, settings, and a worker that is in use."""

from contextlib import closing
from dataclasses import replace

import pytest

from pulumi_takoform.client.discovery import discover
from pulumi_takoform.client.errors import RefusedError, TakoformError
from pulumi_takoform.client.port import Attachment
from pulumi_takoform.client.settings import Settings
from pulumi_takoform.client.transport import Transport
from pulumi_takoform.form.routes import REVISION
from pulumi_takoform.form.settings_routes import NewSettings
from tests.support.api import NOWHERE, OWN, TOKEN
from tests.support.outside import any_host
from tests.support.servers import Response


@pytest.fixture
def server(sqlite_url):
    with any_host("embedded", sqlite_url) as front:
        yield front


@pytest.fixture
def transport(server):
    with closing(Transport(Settings(server.url, TOKEN))) as opened:
        yield opened


@pytest.fixture
def client(transport):
    return discover(transport)


def calling(client, worker):
    return Attachment(worker, "0 3 * * *", client.worker("default", worker, None).uid)


def test_the_hosts_id_is_learnt_at_discovery(server, client):
    assert client.embedded.host_id == server.model.http.get(f"{OWN}/host").json()["id"]


def test_the_embedded_host_is_discovered_in_two_requests(server, client):
    assert [request.path for request in server.requests] == ["/.well-known/takoform/v2", f"{OWN}/host"]


def test_a_lower_revision_is_refused_and_a_higher_one_is_not(server, transport):
    def answer_with(revision):
        identity = Response(200, {"id": "abc", "revision": revision})
        server.respond = lambda request: identity if request.path == f"{OWN}/host" else server.behind(request)

    answer_with(REVISION + 1)
    assert discover(transport).embedded.host_id == "abc"
    answer_with(REVISION - 1)
    with pytest.raises(TakoformError, match="older release"):
        discover(transport)


def test_a_swap_gives_the_name_to_a_new_trigger(server, client):
    old = client.create("default", "nightly", calling(client, "good"))
    new = client.create("default", "nightly", calling(client, "other"), replaces=old)
    assert new.uid != old.uid
    assert server.model.triggers() == {"nightly": ("other", "0 3 * * *", new.uid)}


@pytest.mark.parametrize(("stale", "code"), [({"generation": 2}, "generation_conflict"), ({"uid": "x"}, "not_found")])
def test_a_swap_for_a_trigger_that_has_changed_or_gone_is_refused(client, stale, code):
    old = client.create("default", "nightly", calling(client, "good"))
    with pytest.raises(RefusedError, match=code):
        client.create("default", "nightly", calling(client, "other"), replaces=replace(old, **stale))
    assert client.find("default", "nightly") == old


@pytest.mark.parametrize("kind", ["v2", "v1"])
def test_an_outside_host_is_never_asked_for_a_swap(kind, waits):
    with any_host(kind) as server, closing(Transport(Settings(server.url, TOKEN))) as transport:
        client = discover(transport)
        content = calling(client, "good")
        old = client.create("default", "nightly", content)
        server.requests.clear()
        with pytest.raises(TakoformError, match="cannot swap"):
            client.create("default", "nightly", content, replaces=old)
        assert server.requests == []


def test_settings_get_a_new_revision_each_time_that_they_are_set(client):
    routes, uid, settings = client.embedded, client.find("default", "good").uid, NewSettings(urls=[NOWHERE])
    assert routes.settings_revision(uid) is None
    first = routes.set_settings(uid, settings, None)
    assert routes.settings_revision(uid) == first
    assert routes.set_settings(uid, settings, None) != first


def test_a_workers_delete_waits_for_its_last_trigger_to_go(server, client, waits):
    trigger = client.create("default", "nightly", calling(client, "good"))

    def delete_the_trigger_late(request):
        if len(waits) == 3:
            server.model.delete(trigger.uid)
        return server.behind(request)

    server.respond = delete_the_trigger_late
    client.delete(client.find("default", "good"))
    assert len(waits) == 3
    assert client.find("default", "good") is None


def test_a_worker_that_stays_in_use_is_refused_after_five_seconds(client, waits):
    client.create("default", "nightly", calling(client, "good"))
    with pytest.raises(RefusedError, match='these triggers call it: "nightly"'):
        client.delete(client.find("default", "good"))
    assert sum(waits) == pytest.approx(5)
