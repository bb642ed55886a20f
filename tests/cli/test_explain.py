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
            "next": ["2027-01-04T06:30:00Z", "2027-01-11T06:30:00Z"],
            "problem": None,
            "equivalent": ["30 6 * * 1"],
        },
    )


@pytest.mark.parametrize(
    ("cron", "equivalent", "words"),
    [
        ("0 9 * * SAT,SUN", ["0 9 * * 0", "0 9 * * 6"], "day-of-week"),
        ("@daily", ["0 0 * * *"], "0 0 * * *"),
        ("*/5 * * * *", None, "288"),
        ("cron(0 9 ? * 2 *)", None, "AWS"),
        ("", None, "five fields"),
    ],
)
def test_a_refused_cron(cron, equivalent, words):
    ran = takoform_cron("explain", cron, "--format", "json")
    assert (ran.code, ran.json["valid"], ran.json["equivalent"]) == (1, False, equivalent)
    assert words in ran.json["problem"]
    assert takoform_cron("explain", cron).out == ran.json["problem"] + "\n"


@pytest.mark.parametrize("arguments", [[], ["0 3 * * *", "--now", "soon"], ["0 3 * * *", "--format", "yaml"]])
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
