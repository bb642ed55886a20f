"""`token`, `pause` and `resume`."""

from functools import partial

import pytest

from tests.support.command import takoform_cron


@pytest.fixture
def cli(host, service):
    for space in ("default", "prod"):
        worker = host.add_worker("api", service.url, space=space)
        for name in ("nightly", "report"):
            host.add_trigger(name, worker, space=space)
    return partial(takoform_cron, **host.environment)


def paused(cli):
    return {f"{t['space']}/{t['name']}": t["paused"] for t in cli("list", "--format", "json").json if t["paused"]}


def test_a_token_is_printed_once_used_listed_and_revoked(cli):
    ci = cli("token", "create", "ci", "--role", "read", "--space", "prod", "--space", "dev").out.strip()
    ana = cli("token", "create", "ana", "--role", "operate", "--format", "json", TAKOFORM_SPACE="prod").json["token"]
    listed = cli("token", "list", "--format", "json")
    assert [(t["name"], t["role"], t["spaces"]) for t in listed.json] == [
        ("ana", "operate", None),
        ("ci", "read", ["dev", "prod"]),
    ]
    table = cli("token", "list").out
    assert ("dev, prod" in table, ci in table + listed.out) == (True, False)
    assert {t["space"] for t in cli("list", "--format", "json", TAKOFORM_TOKEN=ci).json} == {"prod"}
    assert "(manual, by ana)" in cli("fire", "nightly", TAKOFORM_TOKEN=ana).out
    for command, cause in [
        ("pause nightly --space prod", "This needs the role operate."),
        ("status --space default", 'not for space "default", only "dev", "prod"'),
        ("token list", "This needs the token that the host starts with."),
    ]:
        refused = cli(*command.split(), TAKOFORM_TOKEN=ci)
        assert (refused.code, cause in refused.err) == (2, True)
    assert cli("token", "revoke", "ci").out == 'Revoked "ci".\n'
    assert "refused the token" in cli("list", TAKOFORM_TOKEN=ci).err


def test_list_and_status_show_a_pause_and_its_reason_stays_text(cli):
    ana, reason = cli("token", "create", "ana", "--role", "operate").out, "\x1b[2Jmove\n::error::x"
    made = cli("pause", "nightly", "--for", "1h30m", "--reason", reason, TAKOFORM_TOKEN=ana)
    pause = paused(cli)["default/nightly"]
    assert (pause["by"], pause["reason"], pause["until"]) == (
        "ana",
        reason,
        pause["since"].replace("12:00", "13:30", 1),
    )
    for shown in (made, cli("list"), cli("status")):
        assert (shown.code, 'by "ana" until 2027-01-04 13:30' in shown.out) == (0, True)
        assert '"\\x1b[2Jmove\\n::error::x"' in shown.out
    assert "OK: 0 of 4 triggers failing, 1 paused;" in cli("status").out
    assert cli("status", "--format", "json").json["paused"] == [
        pause | {"name": "nightly", "program_name": None, "space": "default"}
    ]
    elsewhere = cli("token", "create", "ci", "--role", "read", "--space", "prod").out
    for status in (cli("status", "--space", "prod"), cli("status", TAKOFORM_TOKEN=elsewhere)):
        assert "paused" not in status.out.lower()
    assert cli("fire", "nightly").code == 0
    assert cli("resume", "nightly").out == 'Resumed "nightly" in space "default".\n'
    assert (paused(cli), "is not paused" in cli("resume", "nightly").out) == ({}, True)


def test_a_worker_is_paused_in_one_space_and_a_person_is_asked_which(cli):
    assert cli("pause", "--worker", "api", stdin=b"prod\n", terminal=True).code == 0
    assert paused(cli).keys() == {"prod/nightly", "prod/report"}
    resumed = cli("resume", "--worker", "api", "--space", "prod", "--format", "json")
    assert resumed.json.items() >= {"space": "prod", "triggers": ["nightly", "report"], "paused_in_program": []}.items()
    assert paused(cli) == {}


def test_all_the_triggers_of_one_space_are_paused_and_resumed(cli):
    assert 'Paused "nightly", "report" in space "prod"' in cli("pause", "--all", "--space", "prod").out
    assert paused(cli).keys() == {"prod/nightly", "prod/report"}
    assert "Nothing to resume" in cli("resume", "--all").out
    assert 'Resumed "nightly", "report"' in cli("resume", "--all", "--space", "prod").out
    assert paused(cli) == {}


def test_bad_input_names_its_cause_and_changes_nothing(cli):
    for arguments, cause in [
        (["pause"], "either a trigger's NAME"),
        (["pause", "nightly", "--worker", "api"], "either a trigger's NAME"),
        (["pause", "nightly", "--all"], "either a trigger's NAME"),
        (["pause", "--all", "--space", "prd"], 'Space "prd" has no triggers'),
        (["pause", "typo"], 'has no trigger "typo"'),
        (["pause", "api"], 'has no trigger "api"'),
        (["resume", "--worker", "nightly"], 'has no worker "nightly"'),
        *((["pause", "nightly", "--for", length], "such as 30m") for length in ("", "2", "1.5h", "-1h", "1M")),
        *((["pause", "nightly", "--for", length], "from a second to 366 days") for length in ("0s", "999999999w")),
        (["pause", "nightly", "--reason", "x" * 501], "at most 500 characters"),
        (["pause", "nightly", "--reason", "caf\udce9"], "not valid text"),
        (["token", "create", "ci", "--role", "read", "--space", ""], "spaces"),
        (["token", "create", "ci", "--role", "host"], "--role"),
        (["token", "revoke", ""], "NAME is empty"),
        (["token", "revoke", "ci"], 'There is no token "ci"'),
    ]:
        refused = cli(*arguments)
        assert (refused.code, cause in refused.err) == (2, True), refused.err
    assert (paused(cli), cli("token", "list", "--format", "json").json) == ({}, [])
