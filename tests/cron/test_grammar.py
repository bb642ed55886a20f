import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pulumi_takoform.cron.api import CronError, read
from pulumi_takoform.cron.closed import PATTERN
from tests.support.crons import TYPED


def accepted(text):
    try:
        return str(read(text)) == text
    except CronError:
        return False


def in_the_grammar(text):
    """The specification's sentence, stated again with nothing of the product's."""
    fields = text.split(" ")
    limits = [(0, 59, False), (0, 23, False), (1, 31, True), (1, 12, True), (0, 6, True)]
    return len(fields) == 5 and all(
        (star and field == "*")
        or (field.isascii() and field.isdigit() and field == str(int(field)) and low <= int(field) <= high)
        for field, (low, high, star) in zip(fields, limits, strict=True)
    )


@st.composite
def nearly_valid(draw):
    fields = [
        draw(st.integers(low - 1, high + 1).map(str) | st.just("*"))
        for low, high in [(0, 59), (0, 23), (1, 31), (1, 12), (0, 6)]
    ]
    text = " ".join(fields)
    position = draw(st.integers(0, len(text)))
    stray = draw(st.just("") | st.sampled_from(" \t\n\r0+-,/*?_\u00a0\u0663\uff11\u00b2\x00\x1c"))
    return text[:position] + stray + text[position + draw(st.integers(0, 1)) :]


@settings(max_examples=400)
@given(nearly_valid())
def test_the_parser_and_the_schema_pattern_agree_with_the_specification(text):
    assert accepted(text) == in_the_grammar(text)
    assert bool(re.fullmatch(PATTERN, text)) == in_the_grammar(text)


@pytest.mark.parametrize("position", range(5))
def test_every_number_in_every_field(position):
    for number in range(-1, 101):
        fields = ["1"] * 5
        fields[position] = str(number)
        assert accepted(" ".join(fields)) == in_the_grammar(" ".join(fields))


@pytest.mark.parametrize("case", TYPED, ids=lambda case: ascii(case["typed"]))
def test_typed_crons(case):
    assert accepted(case["typed"]) == case["valid"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "0 9 * * 1-5",
            ['day-of-week must be * or one number from 0 (Sunday) to 6; "1-5" is a range', "Five triggers"],
        ),
        ("*/5 * * * *", ['minute must be one number from 0 to 59; "*/5" is a step', "hour must", "288 triggers"]),
        ("00 3 * * *", ["leading zero", 'One trigger gives the same schedule: "0 3 * * *"']),
        ("0 24 * * *", ["out of range", "Midnight is hour 0"]),
        ("0 0 * * 7", ["assumes that 7 is Sunday", "Saturday"]),
        ("0\u00a03 * * *", ["U+00A0 NO-BREAK SPACE"]),
        ("0 3 * * *\n", ["a line break", '"0 3 * * *\\n"']),
        ("0  3 * * *", ["single spaces"]),
        ("", ["there must be five fields", "it is empty"]),
        ("0 0 3 * * *", ["it has 6", "Spring"]),
        ("cron(0 12 * * ? *)", ["AWS"]),
        ("CRON_TZ=Asia/Tokyo 0 3 * * 0", ["time zone"]),
        ("0 3 * * * /usr/bin/backup", ["command"]),
        ("59 23 LW * *", ["Quartz"]),
        ("0 0 * * 1#2", ["Quartz"]),
        ("0 0 ? * 2", ["? comes from Quartz"]),
        ("H 3 * * *", ["Jenkins"]),
        ("every 5 minutes", ["interval"]),
        ("every day at 9", ["in words"]),
        ("0 0 * * fri-mon", ["backwards"]),
        ("30 5 1-7 * 1", ["first Monday"]),
        ("9" * 100_000, ["the limit is 512"]),
    ],
    ids=lambda value: ascii(value[:30]) if isinstance(value, str) else "",
)
def test_a_refusal_names_the_field_the_text_and_the_rule(text, words):
    with pytest.raises(CronError) as refusal:
        read(text)
    assert [word for word in words if word not in str(refusal.value)] == []
    assert len(str(refusal.value)) < 1000


@pytest.mark.parametrize(
    ("text", "offered"),
    [("*/5 * * * *", True), ("0 9 * * 1-5", True), ("@daily", True), ("*/90 3 * * *", False), ("0 0 */2 * 1", False)],
)
def test_the_standard_grammar_is_offered_first_where_it_takes_the_cron(text, offered):
    with pytest.raises(CronError) as refusal:
        read(text)
    naming_it = [number for number, line in enumerate(str(refusal.value).splitlines()) if 'grammar="standard"' in line]
    assert naming_it == ([1] if offered else [])
