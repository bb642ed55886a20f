"""The table of edits that people make, each judged alone."""

import pytest

from tests.plan.edits import EDITS, program
from tests.plan.plans import GATE, check, found, one_edit, recorded, shown


@pytest.mark.parametrize("name", EDITS)
def test_a_harmful_edit_fails_and_a_harmless_one_passes_but_for_the_known_limits(name):
    edit = EDITS[name]
    report = check(one_edit(recorded("edits"), name), *GATE)
    assert report["changes"] or report["unchanged"]
    assert {rule for rule, _ in found(report)} == edit.rules
    assert report["ok"] == (edit.harmful if edit.limit else not edit.harmful)


@pytest.mark.slow
def test_the_edits_have_the_same_findings_together_as_alone():
    plan, options = recorded("edits"), ("--deny", "delete,repoint")
    assert found(check(plan, *options)) == set().union(*(found(check(one_edit(plan, e), *options)) for e in EDITS))


def test_no_value_of_a_query_or_a_header_is_in_the_plan_or_a_report():
    values = ["first-key", "second-key", "=mail", "Zmlyc3Q", "c2Vjb25k", "key-of-the-job", "north-east"]
    assert all(value in program("before") + program("after") for value in values)
    plan = recorded("edits")
    for text in (plan, *(shown(plan, output, *GATE) for output in ("text", "markdown", "json"))):
        assert [value for value in values if value in text] == []
