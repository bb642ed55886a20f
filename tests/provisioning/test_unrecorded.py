"""An update took effect on the embedded host, and Pulumi recorded none of it. The lineage says whose its work is."""

import pytest

from pulumi_takoform import HttpWorker, WorkerCronTrigger
from tests.support.api import NOWHERE
from tests.support.engine import Engine, UpdateError
from tests.support.outside import any_host
from tests.support.servers import Response


def program(on="api", *, by_name=False, timeout_seconds=300):
    def declare():
        arguments = {"url": NOWHERE, "handlers": ["scheduled"], "timeout_seconds": timeout_seconds}
        workers = {name: HttpWorker(name, name=name, **arguments) for name in ("api", "jobs")}
        WorkerCronTrigger("t", name="t", worker=workers[on].name if by_name else workers[on], cron="0 3 * * *")

    return declare


@pytest.fixture
def engine(host):
    return Engine(host.environment)


@pytest.mark.parametrize("by_name", [False, True])
def test_the_same_up_records_a_moved_trigger(engine, host, by_name):
    engine.up(program(by_name=by_name))
    engine.unrecorded_up(program("jobs", by_name=by_name))
    moved = host.triggers()
    engine.up(program("jobs", by_name=by_name))
    assert host.triggers() == moved
    assert engine.outputs("t")["uid"] == moved["t"][2]


def test_an_undo_moves_the_trigger_back_though_no_input_differs(engine, host):
    engine.up(program())
    engine.unrecorded_up(program("jobs"))
    assert engine.up(program()) == {"t": "replace"}
    assert host.triggers() == {"t": ("api", "0 3 * * *", engine.outputs("t")["uid"])}


def test_a_trigger_whose_delete_was_never_confirmed_is_made_again_after_an_undo(outside, capsys):
    def declare():
        WorkerCronTrigger("t", name="t", worker="good", deployment="good-live", cron="0 3 * * *")

    def lose_replies_from_the_delete_on(request):
        reply = outside.behind(request)
        return None if any(seen.method == "DELETE" for seen in outside.requests) else reply

    engine = Engine(outside.environment)
    engine.up(declare)
    outside.respond = lose_replies_from_the_delete_on
    with pytest.raises(UpdateError):
        engine.destroy(TAKOFORM_RETRY_SECONDS="0")
    outside.respond = outside.behind
    assert engine.up(declare) == {"t": "replace"}
    assert outside.model.triggers() == {"t": ("good", "0 3 * * *", engine.outputs("t")["uid"])}
    assert "no longer on the host, so it is made again" in capsys.readouterr().err


def test_so_are_a_worker_and_its_trigger(engine, host):
    engine.up(program())
    engine.unrecorded_up(lambda: None)
    assert engine.up(program()) == dict.fromkeys(["api", "jobs", "t"], "replace")
    assert host.triggers() == {"t": ("api", "0 3 * * *", engine.outputs("t")["uid"])}


def test_a_worker_that_was_taken_over_can_still_be_updated_and_destroyed(engine, host):
    engine.up(program())
    engine.unrecorded_up(program(), retrigger=["api", "jobs"])
    engine.up(program(timeout_seconds=5))
    assert host.resources(name="api")[0]["spec"]["timeoutSeconds"] == 5
    engine.unrecorded_up(program(timeout_seconds=5), retrigger=["api"])
    engine.destroy()
    assert host.resources() == []


def test_an_up_with_no_change_passes_while_the_host_is_away_and_says_so(sqlite_url, waits, capsys):
    with any_host("embedded", sqlite_url) as front:
        engine = Engine(front.environment)
        engine.up(program())
        front.respond = lambda request: Response(503)
        assert engine.up(program()) == {}
    assert "unchanged triggers were not compared with the host" in capsys.readouterr().err
