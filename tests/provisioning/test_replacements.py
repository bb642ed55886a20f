"""A replacement deletes only what the engine asks for, and only once the new resource can be made."""

import copy

import pytest

from pulumi_takoform import WorkerCronTrigger
from tests.support.engine import Engine, UpdateError
from tests.support.outside import any_host
from tests.support.servers import Response


def trigger(logical="nightly", worker="good", cron="0 3 * * *", **more):
    return lambda: WorkerCronTrigger(logical, worker=worker, cron=cron, deployment=f"{worker}-live", **more)


@pytest.fixture
def ours(outside):
    return Engine(outside.environment)


def fail_to_delete(host, engine, program):
    host.respond = lambda request: Response(503) if request.method == "DELETE" else host.behind(request)
    with pytest.raises(UpdateError, match="503"):
        engine.up(program)
    host.respond = host.behind


def test_a_trigger_that_is_retained_unseen_stays(outside, ours):
    ours.up(trigger(name="old"))
    before = outside.model.triggers()
    ours.up(trigger(name="new"), retain=["nightly"])
    assert outside.model.triggers() == before | {"new": ("good", "0 3 * * *", ours.outputs("nightly")["uid"])}


def test_one_that_is_retained_unseen_keeps_its_name_and_one_up_takes_it_back(outside, ours):
    ours.up(trigger(name="kept"))
    before = outside.model.triggers()
    with pytest.raises(UpdateError, match=r"retained\. It is still live"):
        ours.up(trigger(name="kept", worker="other"), retain=["nightly"])
    ours.up(trigger(name="kept"))
    assert (outside.model.triggers(), ours.state["nightly"]["pending"]) == (before, False)
    ours.destroy()
    assert outside.model.triggers() == {}


def test_a_delete_that_failed_is_finished_by_the_next_up(outside, ours):
    ours.up(trigger(name="old"))
    fail_to_delete(outside, ours, trigger(name="new"))
    ours.up(trigger(name="new"))
    assert list(outside.model.triggers()) == ["new"]


def test_a_forced_replacement_under_a_taken_name_deletes_nothing(outside, ours):
    Engine(outside.environment, stack="theirs").up(trigger(name="theirs"))
    ours.up(trigger(name="mine"))
    before = outside.model.triggers()
    with pytest.raises(UpdateError, match="is taken"):
        ours.up(trigger(name="theirs"), replace=["nightly"])
    assert outside.model.triggers() == before
    ours.up(trigger(name="mine"))
    assert outside.model.triggers() == before


def test_a_forced_replacement_onto_an_unverified_worker_deletes_nothing(waits):
    with any_host("v1beta1") as host:
        engine = Engine(host.environment)
        engine.up(trigger(name="old"))
        before = host.model.triggers()
        with pytest.raises(UpdateError, match="deployment="):
            engine.up(
                lambda: WorkerCronTrigger("nightly", name="new", worker="fetch-only", cron="0 3 * * *"), ["nightly"]
            )
        assert host.model.triggers() == before


def test_a_name_that_one_declaration_gives_up_is_free_for_the_next(outside, ours):
    """In a real update the engine may check the second before the first one's delete has run."""
    ours.up(trigger("a", name="first"))
    steps = ours.preview(lambda: [trigger("a", name="second")(), trigger("b", name="first", cron="0 4 * * *")()])
    assert steps == {"a": "replace", "b": "create"}


def test_a_name_that_is_wanted_before_it_is_given_up_is_refused_and_nothing_is_lost(outside, ours):
    ours.up(trigger("a", name="first"))
    before = outside.model.triggers()
    with pytest.raises(UpdateError, match="is taken"):
        ours.up(lambda: [trigger("b", name="first", cron="0 4 * * *")(), trigger("a", name="second")()])
    assert outside.model.triggers() == before


def test_the_gate_is_asked_afresh_before_a_delete(waits):
    with any_host("v2") as host:
        engine = Engine(host.environment)
        engine.up(lambda: [trigger("a", "other")(), trigger("b", name="b")()])
        before = host.model.triggers()

        def drop_the_handler_once_it_has_been_read(request):
            reply = host.behind(request)
            version = host.model.named("other-v1")
            if version["uid"] in str(reply.body) and "handlers" in str(reply.body):
                reply, version["spec"] = Response(200, copy.deepcopy(reply.body)), {"handlers": ["fetch"]}
            return reply

        host.respond = drop_the_handler_once_it_has_been_read
        with pytest.raises(UpdateError, match='no "scheduled" handler'):
            engine.up(lambda: [trigger("a", "other")(), trigger("b", "other", name="b")()])
        assert host.model.triggers() == before
