"""The constructors: under Pulumi's mocks with no host, and with arguments that must be refused."""

import base64
import gc
import pickletools
import runpy
import subprocess
import sys
from datetime import timedelta
from types import SimpleNamespace
from unittest import mock

import pulumi
import pytest
from pulumi.dynamic import Config, ConfigureRequest

from pulumi_takoform import HttpEndpoint, HttpWorker, TimezoneSchedule, WorkerCronTrigger, WorkerVersion
from pulumi_takoform.resources.providers import TriggerProvider
from scripts.sandbox import ROOT
from tests.support.api import TOKEN
from tests.support.crons import TYPED
from tests.support.engine import Engine, UpdateError, run_program

URL = "https://api.example"


def echo(args):
    return f"{args.name}-id", args.inputs


def test_the_resources_work_under_mocks_with_no_host():
    def program():
        made = SimpleNamespace(**runpy.run_path(str(ROOT / "examples" / "typed_usage.py")))
        return [
            made.cleanup.name,
            made.cleanup.schedule,
            made.cleanup.urn,
            made.restock.cron,
            made.digest.worker,
            made.shop.url,
        ]

    name, schedule, urn, *rest = run_program(program, echo)
    assert (name, schedule) == ("cleanup-2fa31c1b0d", "At 03:00 UTC every day")
    assert urn.endswith("pulumi-python:dynamic/takoform:WorkerCronTrigger::cleanup")
    assert rest == ["0 4 * * *", "billing", "https://a.example"]


@pytest.mark.parametrize("wrap", [str, pulumi.Output.from_input])
@pytest.mark.parametrize(
    ("declare", "words"),
    [
        (lambda wrap: WorkerCronTrigger("t", worker="api", cron=wrap("61 25 * * *")), "minute must be"),
        (lambda wrap: TimezoneSchedule("t", worker="api", cron="@daily", timezone=wrap("Europe/Londn")), "Londn"),
        (lambda wrap: HttpWorker("t", url=wrap("not a url"), handlers=["scheduled"]), "not a url"),
    ],
)
def test_a_bad_argument_raises_under_mocks(declare, words, wrap):
    with pytest.raises(ValueError, match=words):
        run_program(lambda: declare(wrap).id, echo)


def test_a_large_program_leaves_the_collector_alone():
    with mock.patch.object(gc, "set_threshold") as set_threshold, mock.patch.object(gc, "get_threshold") as get:
        get.return_value = (700, 10, 10)
        run_program(lambda: [WorkerCronTrigger(f"t{n}", worker="w", cron="0 3 * * *").id for n in range(100)], echo)
    set_threshold.assert_not_called()


def test_the_pickle_is_only_a_module_and_a_class():
    pickles = {}

    def note(args):
        parts = pickletools.genops(base64.b64decode(args.inputs["__provider"]))
        pickles[args.name] = [value for _, value, _ in parts if isinstance(value, str)]
        return echo(args)

    def program():
        WorkerCronTrigger("t", worker=HttpWorker("w", url=URL, handlers=[]), cron="0 3 * * *")
        TimezoneSchedule("z", worker=HttpEndpoint("e", url=URL), cron="0 3 * * *", timezone="UTC")

    run_program(program, note)
    module = "pulumi_takoform.resources.providers"
    classes = {"t": "TriggerProvider", "z": "TimezoneScheduleProvider", "w": "WorkerProvider", "e": "EndpointProvider"}
    assert pickles == {name: [module, provider] for name, provider in classes.items()}


def test_the_parent_is_part_of_a_derived_name():
    def program():
        parents = [pulumi.ComponentResource("shop:index:Team", name) for name in "ab"]
        return [
            WorkerCronTrigger("t", pulumi.ResourceOptions(parent=p), worker="w", cron="0 3 * * *").name for p in parents
        ]

    assert len(set(run_program(program, echo))) == 2


def test_every_argument_takes_an_input(host):
    async def later(value):
        return value

    def program():
        out = pulumi.Output.from_input
        version = WorkerVersion(out(URL), [out("scheduled")], out(10_000))
        api = HttpWorker("api", versions=out([version]), timeout_seconds=later(9), name=later("api"), space=out("prod"))
        HttpWorker("plain", url=later(URL), handlers=later(["fetch"]))
        WorkerCronTrigger(
            "t", worker=out(api), cron=later("0 3 * * *"), name=out("t"), space=later("prod"), adopt=out(True)
        )

    engine = Engine(host.environment)
    engine.up(program)
    assert host.triggers() == {"t": ("api", "0 3 * * *", engine.outputs("t")["uid"])}
    assert host.resources(name="api")[0]["spec"]["timeoutSeconds"] == 9


@pytest.mark.slow
def test_typed_crons_are_accepted_or_refused_by_check(host):
    host.add_worker("api")
    engine = Engine(host.environment)
    for case in TYPED:

        def program(cron=case["typed"]):  # An Output, so that the constructor leaves it to the provider.
            WorkerCronTrigger("t", worker="api", cron=pulumi.Output.from_input(cron), name="t")

        if case["valid"]:
            engine.up(program)
        else:
            with pytest.raises(UpdateError, match=r'^cron "'):
                engine.up(program)
        assert (host.triggers()["t"][1] == case["typed"]) == case["valid"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"url": URL}, "pass url and handlers"),
        ({"url": URL, "versions": [WorkerVersion(URL, [])]}, "not both"),
        ({"url": URL, "handlers": "scheduled"}, r'^[^\n]*such as \["scheduled"\]; it is of type str'),
        ({"url": URL, "handlers": {"scheduled"}}, "handlers must be a list .* type set"),
        ({"url": URL, "handlers": [print]}, r"handlers must be a list .* type list\[builtin"),
        ({"url": URL, "handlers": ["Scheduled"]}, 'handler "Scheduled": .* lower-case letter first'),
        ({"url": URL, "handlers": [], "timeout_seconds": timedelta(1)}, "must be a whole number; .* timedelta"),
        ({"url": URL, "handlers": [], "adopt": print}, "adopt must be True or False"),
        ({"versions": WorkerVersion(URL, [])}, "versions must be a list of WorkerVersion"),
        ({"url": "api.example", "handlers": []}, "must start with http"),
        ({"versions": []}, "at least 1 item"),
        ({"versions": [WorkerVersion(URL, [], 1250)] * 9}, "at most 8 items"),
        ({"versions": [WorkerVersion(URL, [], 90), WorkerVersion(URL, [], 10)]}, "sum to 100"),
        ({"url": URL, "handlers": [], "timeout_seconds": 3601}, "timeout_seconds: .* 3600"),
        ({"url": URL, "handlers": [], "name": "My_API"}, '"my-api" would do'),
        ({"url": URL, "handlers": [], "space": "a b"}, 'The space "a b" does not match'),
    ],
)
def test_bad_workers(host, arguments, words):
    with pytest.raises(UpdateError, match=words):
        Engine(host.environment).up(lambda: HttpWorker("api", **arguments))
    assert host.resources() == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"cron": None}, "cron: Field required"),
        ({"cron": 3}, "cron must be a string; it is of type int"),
        ({"worker": ["api"]}, "worker must be an HttpWorker, .* or a worker's name; it is of type list"),
        ({"worker": URL}, "For a URL, pass HttpWorker"),
        ({"worker": "../other"}, "or the name of a worker on the host"),
        ({"adopt": "yes"}, "adopt must be True or False"),
        ({"space": "prod"}, 'Pass space="default"'),
    ],
)
def test_bad_triggers(host, arguments, words):
    def program():
        api = HttpWorker("api", url=URL, handlers=["scheduled"])
        WorkerCronTrigger("t", **{"worker": api, "cron": "0 3 * * *"} | arguments)

    with pytest.raises(UpdateError, match=words):
        Engine(host.environment).up(program)


def test_no_endpoint_shows_how_to_start_a_host():
    with pytest.raises(UpdateError, match="takoform-cron serve"):
        Engine({}).up(lambda: WorkerCronTrigger("t", worker="api", cron="0 3 * * *"))


def test_config_that_the_cli_delivers_wins_over_the_environment(host):
    def program():
        config = Config({"takoform:token": f" {TOKEN}\n"}, "shop")
        TriggerProvider().configure(ConfigureRequest(config))
        HttpWorker("api", url=URL, handlers=[])

    assert Engine(host.environment | {"TAKOFORM_TOKEN": "stale"}).up(program) == {"api": "create"}


def test_state_from_a_newer_release_is_refused(host):
    engine = Engine(host.environment)
    engine.up(lambda: HttpWorker("api", url=URL, handlers=[]))
    engine.outputs("api")["format"] = 3
    with pytest.raises(UpdateError, match="newer pulumi-takoform"):
        engine.destroy()


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("from pulumi_takoform import *", {"aiohttp", "sqlalchemy", "typer", "httpx", "pydantic"}),
        ("import pulumi_takoform.cli, pulumi_takoform.host.server, pulumi_takoform.plan.report", {"pulumi", "grpc"}),
    ],
)
@pytest.mark.slow
def test_what_is_not_loaded(code, absent):
    loaded = subprocess.check_output([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True)
    assert absent & set(loaded.split()) == set()
