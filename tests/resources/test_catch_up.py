"""`catch_up` from the real Pulumi CLI to a host that was down."""

from scripts.sandbox import wait_for
from tests.support.api import new_key
from tests.support.clocks import RunningClock, at
from tests.support.command import takoform_cron
from tests.support.hosts import host_in_thread
from tests.support.outside import forward_to
from tests.support.servers import serving
from tests.support.stacks import Stack

KEY = "the-hosts-secret-key-" * 2


def program(service, length):
    return f"""
        api = HttpEndpoint("api", url="{service.url}/job")
        for name, length in {{"long": pulumi.Output.from_input({length!r}), "short": "2h", "none": None}}.items():
            TimezoneSchedule(name, name=name, worker=api, cron="0 3 * * *", timezone="Asia/Tokyo", catch_up=length)
    """


def test_a_host_that_is_back_calls_the_match_that_is_young_enough(tmp_path, sqlite_url, service):
    with serving() as front:
        with host_in_thread(sqlite_url, secret_key=KEY) as host:
            front.respond = forward_to(host)
            stack = Stack(tmp_path, host.environment | {"TAKOFORM_ENDPOINT": front.url})
            stack.apply(program(service, None))
            before = host.triggers()
            plan = stack.plan(program(service, "12h"), "--show-sames").encode()
            [change] = takoform_cron("check", "--format", "json", "-", stdin=plan).json["changes"]
            assert [change[side]["catch_up"] for side in ("before", "after")] == [None, "12h"]
            assert 'caught up within "12h"' in takoform_cron("check", "-", stdin=plan).out
            stack.apply()
            assert host.triggers() == before

        six_hours_late = RunningClock(at("2027-01-05 00:00"))
        with host_in_thread(sqlite_url, six_hours_late, KEY) as host:
            front.respond = forward_to(host)
            runs = wait_for(lambda: host.finished_runs(3))
            outcomes = {run["trigger"]: run["outcome"] for run in runs}
            assert outcomes == {"long": "accepted", "short": "missed", "none": "missed"}
            [call] = service.requests
            assert call.headers["takoform-cron-scheduled-for"] == "2027-01-04T18:00:00Z"

            export, uid = stack.run("stack", "export"), before["long"][2]
            assert stack.audit(export=export).code == 0
            headers = new_key() | {"Takoform-Expected-Generation": "2", "Takoform-Cron-Catch-Up": "3600"}
            host.put(uid, host.get(uid)["spec"], headers).raise_for_status()
            assert 'another value of catch_up: "1h", where state has "12h"' in stack.audit(export=export).out
