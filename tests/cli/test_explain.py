import re
import subprocess
import sys
from importlib.metadata import version

import pytest

from tests.support.command import takoform_cron


def test_a_valid_cron():
    ran = takoform_cron("explain", "30 6 * * 1", "--now", "2027-01-04T08:00+02:00", "--count", 2, "--format", "json")
    assert (ran.code, ran.json) == (
        0,
        {
            "valid": True,
            "description": "At 06:30 UTC every Monday",
            "portable": "30 6 * * 1",
            "next": ["2027-01-04T06:30:00Z", "2027-01-11T06:30:00Z"],
            "problem": None,
            "equivalent": ["30 6 * * 1"],
            "rewrite": None,
        },
    )


@pytest.mark.parametrize(
    ("cron", "equivalent", "words"),
    [
        ("0 9 * * SAT,SUN", ["0 9 * * 0", "0 9 * * 6"], "day-of-week"),
        ("*/5 * * * *", None, "288"),
        ("", None, "five fields"),
    ],
)
def test_a_refused_cron(cron, equivalent, words):
    ran = takoform_cron("explain", cron, "--format", "json")
    assert (ran.code, ran.json["valid"], ran.json["equivalent"]) == (1, False, equivalent)
    assert words in ran.json["problem"]
    assert takoform_cron("explain", cron).out == ran.json["problem"] + "\n"


@pytest.mark.parametrize(
    ("arguments", "rewrite"),
    [
        (["cron(0 9 ? * 2 *)"], {"cron": "0 9 * * 1", "timezone": None}),
        (["cron(0 9 ? * 2 *)", "--timezone", "Asia/Tokyo"], {"cron": "0 9 * * 1", "timezone": "Asia/Tokyo"}),
        (["0 35 15 ? * MON *", "--timezone", "UTC"], {"cron": "35 15 * * 1", "timezone": "UTC"}),
        (["*/5 * * * *"], None),
    ],
)
def test_another_dialect_is_refused_with_its_rewrite(arguments, rewrite):
    ran = takoform_cron("explain", *arguments, "--format", "json")
    assert ran.code == 1
    assert ran.json["rewrite"] == rewrite


def test_a_calendar_day():
    ran = takoform_cron("explain", "0 18 * * MON#2", "--timezone", "Europe/London", "--now", "2027-06-01", "--count", 1)
    assert ran.out.splitlines() == [
        "At 18:00 on the second Monday of every month, Europe/London time",
        "  Mon 2027-06-14 17:00 UTC (Mon 18:00 local)",
    ]


def test_the_standard_grammar():
    assert "--grammar standard" in takoform_cron("explain", "00 9 * * SAT,7").err
    ran = takoform_cron("explain", "00 9 * * SAT,7", "--grammar", "standard", "--format", "json")
    assert (ran.code, ran.json["portable"], ran.json["equivalent"]) == (0, "0 9 * * 0,6", ["0 9 * * 0", "0 9 * * 6"])


def test_a_zone_implies_the_standard_grammar_and_next_stays_in_utc():
    asked = ("explain", "0 9 * * SAT,SUN", "--timezone", "Europe/London", "--now", "2027-03-27", "--count", 2)
    result = takoform_cron(*asked, "--format", "json").json
    assert (result["next"], result["equivalent"]) == (["2027-03-27T09:00:00Z", "2027-03-28T08:00:00Z"], None)
    assert takoform_cron(*asked).out.splitlines() == [
        "At 09:00 every Saturday and Sunday, Europe/London time",
        "  Sat 2027-03-27 09:00 UTC (Sat 09:00 local)",
        "  Sun 2027-03-28 08:00 UTC (Sun 09:00 local)",
    ]


@pytest.mark.parametrize(
    ("cron", "zone", "words"),
    [("0 9 * * *", "EST", "America/New_York"), ("0 9 * * *", "", "no such zone"), ("*/90 * * * *", "UTC", "step")],
)
def test_a_refusal_with_a_zone(cron, zone, words):
    ran = takoform_cron("explain", cron, "--timezone", zone, "--format", "json")
    assert (ran.code, ran.json["portable"], words in ran.json["problem"]) == (1, None, True)


def test_another_dialect_is_named_before_any_field():
    assert "AWS" in takoform_cron("explain", "cron(0/10 * ? * *)").out.splitlines()[0]


@pytest.mark.parametrize("grammar", ["closed", "standard"])
@pytest.mark.parametrize(
    ("cron", "there"),
    [("0 6 * * 2", ["Monday"]), ("*/5 * * * 2-6", ["Monday"]), ("0 6 * * 0", ["Sunday is 1"]), ("0 6 * * TUE", [])],
)
def test_a_numbered_weekday_gets_one_line_on_other_numberings(grammar, cron, there):
    shown = takoform_cron("explain", cron, "--grammar", grammar).out
    assert re.findall(r"On Cloudflare and AWS (?:it is )?(\w+(?: is 1)?)", shown) == there


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["0 3 * * *", "--now", "soon"],
        ["0 3 * * *", "--format", "yaml"],
        ["0 3 * * *", "--grammar", "closed", "--timezone", "UTC"],
    ],
)
def test_bad_usage_exits_2(arguments):
    ran = takoform_cron("explain", *arguments)
    assert (ran.code, ran.out) == (2, "")


def test_a_cron_with_no_quotes_is_not_guessed_at():
    ran = takoform_cron("explain", "0", "3", "README.md", "README.md", "README.md")
    assert (ran.code, ran.out, "in quotes" in ran.err) == (2, "", True)


def test_version():
    ran = takoform_cron("--version")
    assert (ran.code, ran.out) == (0, f"takoform-cron {version('pulumi-takoform')}\n")


def test_the_command_line_starts_without_pulumi_or_a_server_library():
    program = "import sys, pulumi_takoform.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "typer" in loaded
    assert not {"pulumi", "aiohttp", "sqlalchemy", "httpx"} & set(loaded)
