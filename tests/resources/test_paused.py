"""`paused=True` under the real Pulumi CLI."""

from unittest import mock

from scripts.sandbox import wait_for
from tests.support.api import V2, new_key
from tests.support.clocks import at
from tests.support.command import takoform_cron
from tests.support.outside import forward_to
from tests.support.servers import serving

MATCH = at("2027-01-05 03:00")


def program(service):
    return f"""
        api = HttpEndpoint("api", url="{service.url}/job")
        TimezoneSchedule("t", name="t", worker=api, cron="0 3 * * *", timezone="UTC", paused=True)
    """


def test_a_trigger_that_is_made_paused_in_the_last_second_of_a_minute_is_not_called(stack, host, service):
    forward = forward_to(host)

    def create_just_before_the_match(request):
        """The provider hears of its create only once the match has been handled, so no later request can help."""
        if (request.method, request.path) != ("POST", f"{V2}/resources") or request.json["name"] != "t":
            return forward(request)
        with mock.patch.object(host.clock, "now", return_value=MATCH - 0.5):
            reply = forward(request)
            host.add_trigger("free", request.json["spec"]["worker"]["resourceUid"])
        host.clock.set(MATCH)
        wait_for(lambda: host.finished_runs(1))
        return reply

    with serving(create_just_before_the_match) as front:
        stack.up(program(service), TAKOFORM_ENDPOINT=front.url)
    assert [run["trigger"] for run in host.runs()] == ["free"]
    assert [request.headers["takoform-cron-trigger"] for request in service.requests] == ["default/free"]

    assert "paused=True" in takoform_cron("resume", "t", **host.environment).err
    assert takoform_cron("fire", "t", **host.environment).code == 0
    assert stack.audit().code == 0

    uid = host.triggers()["t"][2]
    headers = new_key() | {"Takoform-Expected-Generation": "1", "Takoform-Cron-Paused": "false"}
    host.put(uid, host.get(uid)["spec"], headers).raise_for_status()
    assert "another value of paused" in stack.audit().out


def test_pause_goes_by_the_exact_name_in_the_program_also_after_an_alias(stack, host):
    declared = """
        api = HttpEndpoint("api", url="http://127.0.0.1:1/job")
        options = pulumi.ResourceOptions(aliases=[pulumi.Alias(name="清理-db")])
        WorkerCronTrigger("{}", worker=api, cron="0 3 1 6 *", opts=options)
    """
    for name, other in (("清理-db", "备份-db"), ("备份-db", "清理-db")):
        stack.apply(declared.format(name))
        assert takoform_cron("pause", other, **host.environment).code == 2
        assert takoform_cron("pause", name, **host.environment).code == 0
    assert list(host.generations().values()) == [1, 1]
