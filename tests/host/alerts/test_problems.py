"""An outage is one problem, in `status` and in alerts. The page's tests are in tests/host/web."""

from functools import partial

import pytest

from pulumi_takoform.host.grouping import Failure, problems_among
from pulumi_takoform.host.store.db.schema import resources
from pulumi_takoform.host.store.queries import status
from pulumi_takoform.protocol import ACCEPTED, Outcome, Verdict, failed
from scripts.sandbox import wait_for
from tests.host.alerts.alerting import FAULT, add_many
from tests.host.web.scene import visiting
from tests.support.api import TOKEN
from tests.support.clocks import at
from tests.support.command import takoform_cron
from tests.support.hosts import host_in_thread
from tests.support.servers import Response

DOWN = failed("HTTP 502. The reply was: Bad gateway")


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        (("failed", "HTTP 503. The reply was: id a1"), ("failed", "HTTP 503. The reply was: Busy"), 1),
        (("failed", "HTTP 503."), ("failed", "HTTP 404."), 2),
        (("failed", "Timed out: no complete reply in 30 s."), ("failed", "Timed out: no complete reply in 5 s."), 1),
        (("failed", "Timed out: no complete reply in 30 s."), ("failed", "No connection to a: refused."), 2),
        (("fault", "sync-crm: no database at 10.0.0.1"), ("fault", "send_mail: no database at 10.0.0.2"), 1),
        (("fault", "No database."), ("fault", "No disk."), 2),
        (("fault", "Traceback\n in a\nOSError: full"), ("fault", "Traceback\n in b\nOSError: full\n"), 1),
        (("fault", "Traceback\n in a\nOSError: full"), ("fault", "Traceback\n in a\nKeyError: iban"), 2),
    ],
)
def test_what_is_one_kind_of_cause(first, second, count):
    def problems(*services):
        return problems_among(Failure([n], services[n], *cause, 0, 0) for n, cause in enumerate((first, second)))

    assert len(problems("https://a", "https://a")) == count
    assert len(problems("https://a", "https://b")) == 2


@pytest.mark.anyio
async def test_the_matches_that_one_outage_of_the_host_missed_are_one_problem(rig, alerting, webhook):
    for name, cron in {"u": "10 3 * * *", "later": "0 9 * * *"}.items():
        await rig.add(name, cron)
    await alerting.run_at("05 04:00", ACCEPTED)
    await alerting.run_at("05 10:00", ACCEPTED)
    assert webhook.titles() == ["2 triggers are failing", "Trigger later in space default is failing"]
    assert webhook.messages[0]["message"].count("No host was running") == 1
    summary = await rig.database.read(status.summary, None)
    assert [(p.service, p.triggers) for p in summary.problems] == [
        (None, ["default/t", "default/u"]),
        (None, ["default/later"]),
    ]


@pytest.mark.anyio
async def test_an_alert_tells_of_a_services_outage_once_and_of_another_failure_beside_it(rig, alerting, webhook):
    await add_many(rig, [f"job{number}" for number in range(40)], "0 3 * * *")
    await add_many(rig, ["late"], "5 3 * * *")
    await alerting.run_at("05 03:00", lambda worker: DOWN if worker == "many" else FAULT)
    await alerting.run_at("05 03:05", DOWN)
    first, second = webhook.messages
    assert first["title"] == "41 triggers are failing"
    assert [paragraph.splitlines()[0] for paragraph in first["message"].split("\n\n")] == [
        "40 triggers of the service http://many are failing.",
        "Trigger t in space default is failing.",
    ]
    assert first["message"].count("Bad gateway") == 1
    assert second["title"] == "41 triggers of the service http://many are now failing"
    assert "New since the last message: default/late." in second["message"]


@pytest.mark.anyio
async def test_an_alert_leads_with_the_name_in_the_program_as_text_and_a_tracebacks_last_line(rig, alerting, service):
    named = resources.update().where(resources.c.name == "t").values(program_name="給与\r\n[x](http://a.example) @all")
    await rig.database.write(lambda tx: tx.execute(named))
    await alerting.restart(f"gotify://127.0.0.1:{service.server_port}/token")
    await alerting.run_at("05 03:00", Verdict(Outcome.FAULT, "Traceback:\n" + " a frame\n" * 99 + "KeyError: iban"))
    [request] = service.requests
    assert request.json["title"].startswith("Trigger 給与")
    assert not any(active in request.json["title"] for active in ("\n", "\r", "[x](", "http://", "@all"))
    assert "fault: KeyError: iban\n" in request.json["message"]


@pytest.mark.anyio
async def test_status_and_an_alert_both_date_a_problem_from_its_match(rig, alerting, webhook):
    await rig.add("other", "0 3 * * *")
    await alerting.run_at("05 03:07", ACCEPTED)
    [problem] = (await rig.database.read(status.summary, None)).problems
    assert (problem.outcome, problem.since) == ("missed", "2027-01-05T03:00:00Z")
    assert f"One problem since {problem.since}" in webhook.requests[0].json["message"]


def test_status_shows_two_problems_and_a_token_only_its_share(host, service):
    service.respond = lambda request: Response(502) if "/down" in request.path else Response(body={"fault": "No disk."})
    for number in range(40):
        space = "shop" if number < 3 else "default"
        host.add_trigger(
            f"t{number}", host.add_worker(f"w{number}", f"{service.url}/down{number}", space=space), space=space
        )
    host.add_trigger("other", host.add_worker("api", service.url))
    host.clock.set(at("2027-01-05 03:00"))
    wait_for(lambda: host.finished_runs(41))
    cli = partial(takoform_cron, "status", **host.environment)
    shown = cli()
    assert shown.code == 1
    assert [line.partition(" since")[0] for line in shown.out.splitlines() if " since " in line] == [
        f"40 triggers of {service.url} are failing",
        f"default/other of {service.url} is failing",
    ]
    assert len(shown.out.splitlines()) < 12
    [problem] = cli("--format", "json", TAKOFORM_TOKEN=host.add_token("kim", "read", "shop")).json["problems"]
    assert (problem["count"], problem["triggers"]) == (3, ["shop/t0", "shop/t1", "shop/t2"])


def test_status_the_page_and_the_log_say_which_spaces_have_no_channel(sqlite_url, webhook, caplog):
    with host_in_thread(sqlite_url) as host:
        for space in ("default", "prod"):
            host.add_trigger("t", host.add_worker("api", space=space), space=space)
    with host_in_thread(sqlite_url, notify=[f"prod={webhook.notify_url}"]) as host, visiting(host, TOKEN) as http:
        assert 'failures in these spaces: "default".' in takoform_cron("status", **host.environment).out
        assert "channel" not in takoform_cron("status", "--space", "prod", **host.environment).out
        assert "No alert channel is told of failures in default." in http.get("/").text
        [logged] = wait_for(lambda: [r for r in caplog.records if r.message == "spaces have no alert channel"])
        assert logged.fields == {"spaces": ["default"]}
    with host_in_thread(sqlite_url, notify=[webhook.notify_url]) as host:
        assert "channel" not in takoform_cron("status", **host.environment).out
