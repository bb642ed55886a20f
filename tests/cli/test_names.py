"""Which triggers a command means: by their names in a program, by service, and by the token's space."""

from functools import partial

import pytest

from pulumi_takoform import HttpEndpoint, HttpWorker, WorkerCronTrigger
from pulumi_takoform.cli.terminal import width_of
from pulumi_takoform.host.store.db.schema import resources
from tests.support.api import NOWHERE, WORKER
from tests.support.command import takoform_cron
from tests.support.engine import Engine
from tests.support.hosts import host_in_thread

LONG = "send-the-monthly-statements-to-every-customer-who-has-asked-for-"
HOSTILE = "\x1b[2J\n::error::x ##[error] \u202e"


@pytest.fixture
def host(database_url):
    with host_in_thread(database_url, secret_key="k" * 32) as api:
        yield api


@pytest.fixture
def cli(host):
    return partial(takoform_cron, **host.environment)


@pytest.fixture
def deploy(host, service):
    """Deploy a trigger for each name in a program, and for each pair of that and a name on the host."""
    engines = {}

    def deploy(*names, stack="prod"):
        def program():
            api = HttpWorker("店", url=service.url, handlers=["scheduled"])
            for logical_name, name in (each if isinstance(each, tuple) else (each, None) for each in names):
                WorkerCronTrigger(logical_name, worker=api, cron="0 3 * * *", name=name)

        engines.setdefault(stack, Engine(host.environment, stack)).up(program)

    return deploy


def paused(cli):
    return {t["program_name"] or t["name"] for t in cli("list", "--format", "json").json if t["paused"]}


def forget_program_names(host):
    """As in the database of release 0.3.0."""
    with host.database.transaction() as tx:
        tx.execute(resources.update().values(program_name=None))


@pytest.mark.parametrize("from_an_earlier_release", [False, True])
def test_a_name_never_lands_on_another_trigger(host, cli, deploy, service, from_an_earlier_release):
    declared = {"清理-db": "备份-db", f"{LONG}post": f"{LONG}mail", "Nightly_Backup": "nightly-backup"}
    deploy(*declared)
    if from_an_earlier_release:
        forget_program_names(host)
    for other in declared.values():
        for command in ("pause", "fire", "runs"):
            refused = cli(command, other)
            assert refused.code == 2
            assert "no trigger" in refused.err.lower()
    assert (paused(cli), service.requests) == (set(), [])
    on_host = {cli("fire", name, "--format", "json").json["trigger"] for name in declared}
    assert on_host == set(host.triggers())


def test_every_command_takes_the_name_in_the_program_and_leads_with_it(cli, deploy):
    deploy("請求書の送付", ("Weekly report", "chosen"))
    for typed in ("請求書の送付", "Weekly report"):
        name = cli("fire", typed, "--format", "json").json["trigger"]
        assert cli("pause", typed, "--format", "json").json["triggers"] == [name]
        for command in (["runs", typed], ["runs", "--worker", "店"], ["changes", typed], ["list"], ["status"]):
            shown = cli(*command).out
            assert typed in shown
            assert name not in shown
        assert cli("resume", typed).out == f'Resumed "{typed}" in space "default".\n'
    assert cli("fire", "Weekly").code == 2


def test_an_up_that_changes_nothing_teaches_the_host_the_names(host, cli, deploy):
    deploy("清理-db")
    before = host.generations()
    forget_program_names(host)
    deploy("清理-db")
    [listed] = cli("list", "--format", "json").json
    assert (listed["program_name"], listed["worker_program_name"]) == ("清理-db", "店")
    assert host.generations() == before


def test_a_name_that_could_mean_two_is_refused_with_a_way_to_say_each(host, cli, deploy, service):
    deploy("backup", "report", ("summary", "report"))
    deploy("backup", stack="staging")
    for typed, count in (("backup", 2), ("report", 2)):
        refused = cli("fire", typed)
        assert refused.code == 2
        assert service.requests == []
        choices = refused.err.partition("Say ")[2].split('"')[1::2]
        assert len({cli("pause", choice, "--format", "json").json["triggers"][0] for choice in choices}) == count
    assert cli("list").out.count("backup (backup-") == 2


@pytest.mark.sqlite_only
def test_a_hostile_name_stays_text(cli, deploy):
    deploy(HOSTILE)
    for command in (["fire", HOSTILE], ["pause", HOSTILE], ["list"], ["runs"], ["status"], ["changes"]):
        ran = cli(*command)
        assert ran.code == 0
        assert ran.out.replace("\n", "").isprintable()
        assert not any(opener in ran.out for opener in ("##[", "\n::"))


@pytest.mark.sqlite_only
@pytest.mark.parametrize("columns", [80, 120])
def test_list_fits_the_terminal_and_cuts_no_name(cli, deploy, columns):
    names = [f"{LONG}post", "請求書の送付と入金の消込", "a"]
    deploy(*names)
    cli("pause", "a", "--reason", "The warehouse is being moved, " * 10)
    shown = cli("list", COLUMNS=str(columns)).out
    assert max(map(width_of, shown.splitlines())) <= columns
    assert all(f"\n{name}" in shown for name in names)
    assert {width_of(line.partition("2027-01-05")[0]) for line in shown.splitlines() if "03:00  " in line} == {
        shown.index("NEXT RUN")
    }


def test_a_service_is_the_origin_of_a_workers_url_or_of_its_heaviest_versions(host, cli, service):
    def program():
        for name, url in {"a": f"{service.url}/a", "b": f"{service.url}/b?key=1", "c": f"{NOWHERE}/c"}.items():
            WorkerCronTrigger(name, worker=HttpEndpoint(f"{name}-route", url=url), cron="0 3 * * *")

    Engine(host.environment).up(program)
    weights = {NOWHERE: 1000, "http://LOCALHOST:80/new": 9000}
    versions = [{"url": url, "handlers": ["scheduled"], "weight": weight} for url, weight in weights.items()]
    host.add_trigger("d", host.post(WORKER, "canary", {"versions": versions}).json()["resourceUid"])

    def listed(typed):
        return [t["program_name"] or t["name"] for t in cli("list", "--service", typed, "--format", "json").json]

    assert cli("list", "--format", "json").json[-1]["service"] == "http://localhost"
    assert [listed(typed) for typed in (f"{service.url}/", "127.0.0.1", "127.0.0.1:1", "LocalHost")] == [
        *(["a", "b"], ["a", "b", "c"], ["c"], ["d"])
    ]
    cli("fire", "a"), cli("fire", "c")
    assert [run["program_name"] for run in cli("runs", "--service", service.url, "--format", "json").json] == ["a"]
    assert cli("pause", "--service", service.url).code == 0
    assert paused(cli) == {"a", "b"}
    assert cli("resume", "--service", service.url).code == 0
    for command in ("list", "runs", "pause", "resume"):
        refused = cli(command, "--service", "http://[typo")
        assert refused.code == 2
        assert all(f'"{known}"' in refused.err for known in (service.url, NOWHERE, "http://localhost"))
    assert paused(cli) == set()


def test_several_names_are_paused_together_or_not_at_all(cli, deploy):
    deploy("a", "b", "c")
    assert 'no trigger "typo"' in cli("pause", "a", "typo").err
    assert paused(cli) == set()
    cli("pause", "a", "b")
    assert paused(cli) == {"a", "b"}
    cli("resume", "a", "b")
    assert paused(cli) == set()


def test_a_token_for_one_space_has_it_as_its_default_and_only_its_share_of_a_service(host, cli, service):
    for space in ("default", "shop"):
        host.add_trigger("nightly", host.add_worker("api", service.url, space=space), space=space)
    host.add_trigger("hidden", host.add_worker("elsewhere"))
    as_shop = partial(cli, TAKOFORM_TOKEN=host.add_token("kim", "operate", "shop"))
    cli("fire", "nightly")
    assert as_shop("fire", "nightly", "--format", "json").json["space"] == "shop"
    assert as_shop("pause", "--service", service.url, "--format", "json").json["space"] == "shop"
    assert [t["space"] for t in cli("list", "--format", "json").json if t["paused"]] == ["shop"]
    for command in ("list", "runs"):
        assert [row["space"] for row in as_shop(command, "--service", service.url, "--format", "json").json] == ["shop"]
        assert f'"{NOWHERE}"' not in as_shop(command, "--service", "typo").err
