from datetime import UTC, datetime
from itertools import takewhile

import pytest
from cronsim import CronSim, CronSimError
from hypothesis import given, settings
from hypothesis import strategies as st

from pulumi_takoform import CronError, equivalent_crons
from pulumi_takoform.cron.api import read
from tests.support.crons import TYPED

START, END = datetime(2027, 1, 1, tzinfo=UTC), datetime(2028, 3, 31, tzinfo=UTC)


def rewritten(text):
    try:
        return equivalent_crons(text)
    except CronError:
        return None


def instants(text):
    try:
        return list(takewhile(lambda moment: moment < END, CronSim(text, START)))
    except CronSimError:  # Every generated text is well formed, so this is a date that never comes.
        return []


def field(low, high, names=()):
    number = st.integers(low, high)
    value = number.map(str) | number.map("{:02}".format) | (st.sampled_from(names) if names else st.nothing())
    span = st.tuples(number, st.integers(0, 4)).map(lambda pair: f"{pair[0]}-{min(high, sum(pair))}")
    step = st.builds("{}/{}".format, st.just("*") | span | number, st.integers(max(1, high // 4), high))
    return st.lists(value | span | step | st.just(f"{low}-{high}"), min_size=1, max_size=2).map(",".join)


standard_crons = st.builds(
    "{} {} {} {} {}".format,
    st.just("5") | st.just("05,35"),
    st.just("3") | field(0, 23),
    st.just("*") | field(1, 31),
    st.just("*") | field(1, 12, ["JAN", "feb", "Apr"]),
    st.just("*") | field(0, 7, ["SUN", "mon", "Sat"]),
)


@settings(max_examples=100)
@given(standard_crons)
@pytest.mark.slow
def test_a_rewrite_fires_at_the_same_instants_as_cronsim_and_each_once(text):
    crons = rewritten(text)
    if crons is None:
        days, weekdays = text.split()[2::2]
        with pytest.raises(CronError, match="would take" if "*" in (days, weekdays) else "would take|handler test"):
            equivalent_crons(text)
    else:
        assert len(crons) <= 24
        assert [str(read(cron)) for cron in crons] == crons
        assert sorted(moment for cron in crons for moment in instants(cron)) == instants(text)


@pytest.mark.parametrize("case", TYPED, ids=lambda case: ascii(case["typed"]))
def test_typed_crons_get_the_right_rewrite_or_none(case):
    allowed = [case["equivalent"]] if case["rewrite_required"] or case["valid"] else [case["equivalent"], None]
    assert rewritten(case["typed"]) in allowed


@pytest.mark.parametrize(
    ("text", "crons"),
    [
        ("\ufeff0 3 * * *\r\n", ["0 3 * * *"]),
        ("\u201c0 3 * * *\u201d", ["0 3 * * *"]),
        ("\uff10 \uff13 \uff0a \u2217 *", ["0 3 * * *"]),
        ("0 9 * * 1\u20132", ["0 9 * * 1", "0 9 * * 2"]),
        ("0 0 * * Monday", ["0 0 * * 1"]),
        ("0 0 * * 0,7", ["0 0 * * 0"]),
        ("0 0 1-31 1-12 0-6", ["0 0 * * *"]),
        ("0 0 30,31 2 1", ["0 0 * 2 1"]),
        ("0 0 1 */6 *", ["0 0 1 1 *", "0 0 1 7 *"]),
        ("@WEEKLY", ["0 0 * * 0"]),
        ("@yearly", ["0 0 1 1 *"]),
        ("0 0 1,15 * 1", None),
        ("0 0 */2 * 1", None),
        ("0 1\u00b2 * * *", None),
        ("0,30 * * * *", None),
    ],
)
def test_rewrites(text, crons):
    assert rewritten(text) == crons
