"""Two stacks on one host, under the real Pulumi CLI."""

import pytest

from scripts.sandbox import wait_for
from tests.support.clocks import at
from tests.support.stacks import Stack

WORKER = 'api = HttpWorker("api", name="api", url="{url}", handlers=["scheduled"])\n'


def trigger(worker='"api"', cron="0 3 * * *", more='name="nightly"'):
    return f'WorkerCronTrigger("nightly", worker={worker}, cron="{cron}", {more})\n'


def test_a_trigger_moves_to_another_stack_and_loses_no_match(tmp_path, host, service):
    host.add_worker("api", service.url)
    a, b = (Stack(tmp_path / name, host.environment, name) for name in "ab")
    a.apply(trigger())
    before = host.triggers()
    b.apply(trigger(more='name="nightly", adopt=True'))
    host.clock.set(at("2027-01-05 03:00"))
    wait_for(lambda: host.finished_runs(1))

    a.write(trigger(cron="0 4 * * *"))
    assert 'adopted by stack "shop/b"' in a.refused("up", "-yf")
    a.write("")
    assert 'adopted by stack "shop/b", so it stays on the host' in a.run("up", "-yf")
    assert (a.state(), host.triggers()) == ({}, before)

    host.clock.set(at("2027-01-06 03:00"))
    assert [run["outcome"] for run in wait_for(lambda: host.finished_runs(2))] == ["accepted"] * 2
    b.run("destroy", "-yf")
    assert host.triggers() == {}


@pytest.mark.extended
def test_a_stack_that_gave_away_a_trigger_cannot_replace_or_destroy_its_worker(tmp_path, host, service):
    a, b = (Stack(tmp_path / name, host.environment, name) for name in "ab")
    worker = WORKER.format(url=service.url)
    a.apply(worker + trigger("api"))
    before = host.triggers()
    b.write(trigger(cron="0 5 * * 1", more='name="nightly", adopt=True'))
    assert 'adopts a live trigger, whose cron is "0 3 * * *"' in b.run("preview")
    b.apply(trigger(more='name="nightly", adopt=True'))
    a.write(worker.replace('name="api"', 'name="api-2"') + trigger("api"))
    assert 'by a trigger that stack "shop/b" owns' in a.refused("preview")
    assert '"nightly" (owned by stack "shop/b")' in a.refused("destroy", "-yf")
    assert (list(a.state()), host.triggers()) == (["api"], before)


def test_a_stack_of_the_same_name_takes_neither_a_worker_nor_a_trigger_on_another_worker(tmp_path, host, service):
    a, b = (Stack(tmp_path / name, host.environment) for name in "ab")
    worker = WORKER.format(url=service.url)
    a.apply(worker + trigger("api"))
    before = host.generations()
    for program in (worker, worker.replace('name="api"', 'name="its-own"')):
        b.write(program + trigger("api"))
        assert "another backend" in b.refused("up", "-yf")
    b.run("destroy", "-yf")
    assert host.generations() == before
