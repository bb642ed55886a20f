"""How `check` shows what is in a plan."""

import html
import re

import pytest
from markdown_it import MarkdownIt

from tests.plan.plans import check, endpoint, one_edit, plan_of, recorded, shown, trigger, worker
from tests.plan.scenarios import ODD_NAMES

OUR_TAGS = {
    "h3",
    "blockquote",
    "p",
    "ul",
    "li",
    "strong",
    "code",
    "table",
    "thead",
    "tbody",
    "tr",
    "th",
    "td",
    "br",
    "sub",
}


def as_html(plan, *options):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(shown(plan, "markdown", *options))


def table_rows(plan, *options):
    """The text of each cell in the Markdown table."""
    page = as_html(plan, *options).replace("\N{NO-BREAK SPACE}", " ").replace("<br>", " ")
    rows = (re.findall("<td.*?>(.*)</td>", row) for row in page.split("<tr>")[2:])
    return [[html.unescape(re.sub("<.*?>", "", cell)) for cell in row] for row in rows]


def tags_in(page):
    return set(re.findall(r"<([^ />]+)", page))


def test_new_jobs_are_one_table_with_a_row_each():
    steps = [worker(f"api{n}", None, [f"https://shop.example/{n}"], name=f"api{n}-5eed") for n in range(25)]
    steps += [trigger(f"job{n:02}", None, "0 3 * * *", worker=f"api{n}-5eed") for n in range(25)]
    plan = plan_of(*steps)
    assert as_html(plan).count("<table>") == 1
    assert table_rows(plan) == [
        [f"job{n:02}", "create", "At 03:00 UTC every day", "30", f"https://shop.example/{n}"] for n in range(25)
    ]
    assert 'Triggers of worker "api7", at "https://shop.example/7":' in shown(plan)


def test_an_endpoint_and_its_only_trigger_are_one_entry():
    steps = [endpoint(f"api{n}", None, {"url": f"https://shop.example/{n}"}) for n in range(90)]
    steps += [trigger(f"job{n}", None, "0 3 * * *", worker=f"api{n}") for n in range(90)]
    lines = shown(plan_of(*steps)).splitlines()
    assert len(lines) == 93
    assert lines[1].startswith('  + create "job0": At 03:00 UTC every day')
    assert lines[1].endswith('with endpoint "api0", "https://shop.example/0"; method "POST"')


def test_an_edit_of_an_endpoint_and_of_its_trigger_are_one_entry_unless_it_has_another_trigger():
    steps = endpoint("api", {}, {"url": "https://shop.example/new"}), trigger("job", "0 3 * * *", "0 4 * * *")
    [row] = table_rows(plan_of(*steps))
    assert row[-1] == "https://shop.example/job → https://shop.example/new"
    assert '\n    ~ update its endpoint "api"\n' in shown(plan_of(*steps))
    for plan in (plan_of(*steps, trigger("other", "0 5 * * *", "0 5 * * *")), plan_of(*steps, left_out=1)):
        assert len(table_rows(plan)) == 2
        assert shown(plan).startswith('~ update worker "api"\n')


@pytest.mark.parametrize(
    ("edit", "cells"),
    [
        ("monthly-to-daily", ["update", "on day 1 of every month → At 06:00 UTC every day", "1 → 30"]),
        ("as-a-macro", ["0 * * * * → Every hour on the hour @hourly", "| 730 |"]),
        ("to-a-new-service", ["replace because its worker changes from", "/api → /mail"]),
        ("commented-out", ["delete | At 03:00 UTC every day | 30 | /api"]),
        ("url-of-staging", ["update worker", "/api → /staging"]),
        ("token-removed", ["update worker", "/api Removed: a token"]),
        ("token-added", ["/api Added: a token"]),
        ("longer-time-out", ["/api time-out 5 min → time-out 15 min"]),
        ("token-rotated", ["The same, but for a secret"]),
    ],
)
def test_a_row_shows_what_changes(edit, cells):
    [row] = table_rows(one_edit(recorded("edits"), edit))
    text = " | ".join(row).replace(f"https://shop.example/{edit}", "")
    assert [cell for cell in cells if cell not in text] == []


def test_a_worker_that_leaves_the_default_space_shows_both_spaces():
    worker_row, _ = table_rows(one_edit(recorded("edits"), "to-another-space"))
    assert worker_row[-1].endswith("in space default → in space prod")


def test_the_findings_come_first_and_then_their_rows():
    plan = plan_of(trigger("a", None, "0 3 * * *"), trigger("z", None, "0 0 30 2 *"))
    assert as_html(plan).index("never-fires") < as_html(plan).index("<table>")
    assert [row[0] for row in table_rows(plan)] == ["\N{WARNING SIGN} z", "a"]


def test_a_worker_with_no_trigger_in_the_table_has_a_row():
    assert table_rows(plan_of(worker("api", None, ["http://a"]))) == [["api", "create worker", "", "", "http://a"]]


def test_a_worker_that_is_not_in_the_plan_is_named():
    [row] = table_rows(plan_of(trigger("job", None, "0 3 * * *", space="prod")))
    assert row[-1] == "worker api in space prod"


@pytest.mark.parametrize("output", ["text", "json", "markdown"])
def test_no_name_becomes_a_command_for_a_terminal_or_a_runner(output):
    text = shown(recorded("odd-names"), output)
    assert text.replace("\n", "").isprintable()
    assert not re.search(r"^\s*::|##\w*\[", text, re.MULTILINE)


def test_json_keeps_every_name_whole():
    assert [change["resource"] for change in check(recorded("odd-names"))["changes"]] == sorted(ODD_NAMES)


def test_no_name_becomes_markup():
    assert tags_in(as_html(recorded("odd-names"), "--deny", "create")) <= OUR_TAGS
    names = [row[0] for row in table_rows(recorded("odd-names"))]
    assert len(names) == len(ODD_NAMES)
    assert set(ODD_NAMES[:5]) <= set(names)


def test_no_value_of_a_worker_or_a_zone_becomes_markup():
    steps = [worker(name, [name], [f"{name}2"], space=name, was={"headers": {name: "x"}}) for name in ODD_NAMES]
    steps += [trigger(name, None, {"cron": name, "timezone": name}, worker=name, space=name) for name in ODD_NAMES]
    plan = plan_of(*steps)
    assert tags_in(as_html(plan)) <= OUR_TAGS
    assert [len(row) for row in table_rows(plan)] == [5] * len(steps)
    assert shown(plan, "markdown").replace("\n", "").isprintable()


def test_new_triggers_take_a_line_each_under_their_worker_after_the_findings():
    steps = [trigger(f"t{n:03}", None, f"{n % 60} {n // 60} * * *", worker=f"w{n % 2}") for n in range(144)]
    lines = shown(plan_of(*steps, trigger("zz", None, "0 0 30 2 *", worker="w1"))).splitlines()
    assert lines[0] == 'warning [never-fires] "zz"'
    assert [lines.index(f'Triggers of worker "w{n}":') for n in (0, 1)] == [4, 78]
    assert len(lines) == 154


@pytest.mark.parametrize(("options", "findings"), [([], 0), (["--deny", "update"], 400)])
def test_markdown_fits_a_comment_and_counts_what_it_leaves_out(options, findings):
    crons = [f"{n % 60} {n // 60} * * *" for n in range(400)]
    steps = [trigger(f"{'夜' * 30}{n}", cron, f"{cron[:-1]}1-6", worker=f"w{n % 3}") for n, cron in enumerate(crons)]
    text = shown(plan_of(*steps), "markdown", *options)
    assert 50_000 < len(text.encode()) < 65_536
    left_out = re.search(r"Left out to fit a comment: (\d+) findings and (\d+) changes", text.splitlines()[-1])
    assert text.count("denied:") + int(left_out[1]) == findings
    assert text.count("| update |") + int(left_out[2]) == 400
