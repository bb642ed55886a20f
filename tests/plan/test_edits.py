"""The table of edits that people make, each judged alone."""

import pytest

from tests.plan.edits import EDITS
from tests.plan.plans import GATE, check, found, one_edit, recorded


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
