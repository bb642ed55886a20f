"""What keeps the check from staying red: notes for old warnings, and ids that a reviewer can accept."""

import pytest

from tests.plan.plans import EVERY_DENIAL, GATE, check, endpoint, plan_of, recorded, shown, trigger, worker
from tests.support.command import takoform_cron

NEW_YORK = "0 2 * * * in America/New_York"
DELETE = plan_of(trigger("job", "0 3 * * *", None))


def ids(plan, *options):
    return [finding["id"] for finding in check(plan, *GATE, *options)["findings"]]


def severities(*steps):
    report = check(plan_of(*steps), "--strict")
    assert report["ok"] == all(finding["severity"] == "note" for finding in report["findings"])
    return [(finding["rule"], finding["severity"]) for finding in report["findings"]]


@pytest.fixture
def accepting(tmp_path):
    """Gives the options of a check whose accept file has some text, or some bytes."""

    def options(content):
        (tmp_path / "accepted").write_bytes(content if isinstance(content, bytes) else content.encode())
        return *GATE, "--accept", tmp_path / "accepted"

    return options


@pytest.mark.parametrize(
    ("rule", "deployed", "same_flaw", "another_flaw"),
    [
        ("clock-change", NEW_YORK, "0 2,3 * * * in America/New_York", "30 2 * * * in America/New_York"),
        ("never-fires", "0 0 30 2 *", "5 0 30 2 *", "0 0 31 4 *"),
        ("day-or-weekday", "0 0 1 * 1", "5 0 1 * 1", "0 0 2 * 1"),
        ("uneven-step", "*/45 1 * * *", "*/45 2 * * *", "*/45 */13 * * *"),
        ("skips-months", "0 0 31 * *", "5 0 31 * *", "0 0 30 * *"),
        ("frequency-jump", "* 3 * * *", "* 3 * * 1-6", "* 3,4 * * *"),
    ],
)
def test_a_warning_that_the_stack_had_is_a_note(rule, deployed, same_flaw, another_flaw):
    assert severities(trigger("job", None, deployed)) == [(rule, "warning")]
    assert severities(trigger("job", deployed, deployed)) == [(rule, "note")]
    assert severities(trigger("job", deployed, same_flaw)) == [(rule, "note")]
    assert severities(trigger("job", deployed, another_flaw)) == [(rule, "warning")]


def test_a_note_hides_no_new_warning_of_its_rule():
    assert severities(trigger("job", "* 3 1 * *", "* 3 * * *")) == [("frequency-jump", "warning")]


def test_an_unchanged_trigger_is_warned_of_when_another_change_gives_it_the_flaw():
    steps = trigger("late", "0 9 31 * *", "0 9 31 * *"), trigger("middle", "0 9 15 * *", None)
    assert severities(*steps) == [("skips-months", "warning")]


def test_an_adopted_trigger_was_not_the_stacks():
    adoption = trigger("job", None, "0 0 30 2 *", adopt=True, live_cron="0 0 30 2 *")
    assert severities(adoption) == [("never-fires", "warning")]


@pytest.mark.parametrize("zone", ["", " in Africa/Abidjan"])
def test_an_old_duplicate_is_a_note_and_hides_no_new_one(zone):
    early, late, both = f"0 3 * * *{zone}", "0 4 * * *", "0 3,4 * * *"
    others = trigger("b", early, early), trigger("c", late, late)
    assert severities(trigger("a", "0 3 * * *", "0 3 * * *"), *others) == [("duplicate", "note")]
    assert severities(trigger("a", "0 3 * * *", both), *others) == [("duplicate", "warning")]
    resumed = trigger("a", {"cron": "0 3 * * *", "paused": True}, "0 3 * * *")
    assert severities(resumed, *others) == [("duplicate", "warning")]


def test_a_duplicate_is_new_if_a_worker_takes_anothers_url():
    jobs = trigger("a", "0 3 * * *", "0 3 * * *"), trigger("b", "0 3 * * *", "0 3 * * *", worker="twin")
    workers = worker("api", ["http://a"], ["http://a"]), worker("twin", ["http://b"], ["http://a"])
    assert severities(*jobs, *workers) == [("duplicate", "warning")]


@pytest.mark.parametrize("name", ["edits", "rules", "kinds", "moves", "odd-names"])
def test_each_finding_has_an_id_of_its_own_that_each_format_shows_and_a_file_accepts(name, accepting):
    plan, options = recorded(name), ("--deny", EVERY_DENIAL)
    listed = ids(plan, *options)
    assert len(set(listed)) == len(listed) > 0
    for output in ("text", "markdown"):
        text = shown(plan, output, *options)
        assert [each for each in listed if each not in text] == []
    findings = check(plan, *options, *accepting("\n".join(listed)))["findings"]
    assert {f["rule"] for f in findings if not f["accepted"]} <= {"handler-dropped", "name-taken"}


def test_an_id_is_the_same_on_every_machine_and_day_and_in_every_release():
    assert ids(DELETE) == ["denied:job:789f3211"]
    plan = recorded("edits")
    elsewhere = plan.replace("https://cron.example", "http://127.0.0.1:1").replace('"id', '"other')
    later = ids(elsewhere, "--now", "2027-02-10T13:00:00Z")
    assert later == ids(plan)


def test_an_id_is_the_same_whether_or_not_the_plan_shows_secrets():
    def with_query(query):
        return plan_of(endpoint("api", {"query": query}, {}), trigger("job", "0 3 * * *", "0 3 * * *"))

    assert ids(with_query("[secret]")) == ids(with_query("key=hunter2")) != []


def deployed_as(step, **outputs):
    return step | {"oldState": step["oldState"] | {"outputs": outputs}}


def test_another_change_has_another_id():
    slip, job = trigger("job", "0 6 1 * *", "0 6 * * *"), trigger("job", "0 3 * * *", "0 3 * * *")
    secret_route = endpoint("api", {"url": "[secret]"}, {"url": "[secret]"}) | {"op": "update"}
    changes = [
        [slip],
        [trigger("job", "0 6 1 * *", "0 6,7 * * *")],
        [trigger("job", "0 6 2 * *", "0 6 * * *")],
        [slip, trigger("other", "0 7 1 * *", "0 7 1-20 * *")],
        [deployed_as(slip, change_mark="first")],
        [job, worker("api", ["http://a"], ["http://b"])],
        [job, worker("api", ["http://a"], ["http://c"])],
        [job, deployed_as(secret_route, change_mark="first")],
        [job, deployed_as(secret_route, change_mark="second")],
        [trigger("a b", "0 3 * * *", None)],
        [trigger("a  b", "0 3 * * *", None)],
    ]
    assert len({ids(plan_of(*steps))[0] for steps in changes}) == len(changes)


def test_an_accepted_finding_is_shown_with_its_reason_and_the_others_still_fail(accepting):
    plan = plan_of(trigger("job", "0 3 * * *", None), trigger("other", "0 4 * * *", None))
    first, second = ids(plan)
    options = accepting(f"{first} <b>Retired</b> \x1b[2J")
    report = check(plan, *options)
    assert [(f["accepted"], f["reason"]) for f in report["findings"]] == [
        (True, "<b>Retired</b> \x1b[2J"),
        (False, None),
    ]
    assert not report["ok"]
    for output in ("text", "markdown"):
        text = shown(plan, output, *options)
        assert all(words in text for words in ("Failed: 1 error, 1 accepted.", "Retired", "To accept a finding"))
        assert "\x1b" not in text
    assert "<b>" not in shown(plan, "markdown", *options)
    assert check(plan, *accepting(f"{first}\n{second}"))["ok"]


@pytest.mark.parametrize(
    "saved",
    [
        "# Reviewed\r\n\r\nID Retired  \r\n",
        "\ufeffID\tRetired",
        "\n\n   ID   Retired \t\n\n",
        "denied:other:00000000 Long gone\nnot an id\nID # Retired\n",
        "    id: ID Retired",
        "- `ID`: Retired\r",
    ],
)
def test_an_accept_file_reads_the_same_however_it_was_saved(saved, accepting):
    [its_id] = ids(DELETE)
    clean = check(DELETE, *accepting(f"{its_id} Retired\n"))
    assert clean["ok"]
    assert check(DELETE, *accepting(saved.replace("ID", its_id))) == clean


@pytest.mark.parametrize("line", ["", "# ID", "  #ID", "ID0", "unID", "denied:job", "denied:other:00000000 as ID was"])
def test_a_line_that_does_not_start_with_the_id_accepts_nothing(line, accepting):
    assert not check(DELETE, *accepting(line.replace("ID", *ids(DELETE))))["ok"]


def test_a_missing_accept_file_is_harmless_and_an_unreadable_one_is_refused(accepting, tmp_path):
    assert check(DELETE, *GATE, "--accept", tmp_path / "none" / "file") == check(DELETE, *GATE)
    for content, words in (("text".encode("utf-16"), "not UTF-8"), ("#" * 1_000_001, "over the limit")):
        ran = takoform_cron("check", *accepting(content), stdin=DELETE.encode())
        assert (ran.code, words in ran.err) == (2, True)
    assert "Is a directory" in takoform_cron("check", "--accept", tmp_path, stdin=DELETE.encode()).err


@pytest.mark.parametrize(
    ("name", "rule"), [("failed", "preview-failed"), ("rules", "handler-dropped"), ("moves", "name-taken")]
)
def test_what_would_fail_at_up_cannot_be_accepted(name, rule, accepting):
    options = accepting("\n".join(ids(recorded(name))))
    assert {f["rule"] for f in check(recorded(name), *options)["findings"] if not f["accepted"]} == {rule}
    assert f"{rule} cannot be accepted" in shown(recorded(name), "text", *options)
