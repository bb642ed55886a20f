"""The table of edits that people make, each judged alone."""

import pytest

from scripts.sandbox import ROOT
from tests.plan.edits import EDITS
from tests.plan.plans import check, found, one_edit, recorded

DOCS = (ROOT / "docs" / "ci.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", EDITS)
def test_a_harmful_edit_fails_and_a_harmless_one_passes_unless_the_docs_say_why_not(name):
    edit = EDITS[name]
    report = check(one_edit(recorded("edits"), name), "--strict", "--deny", "delete,repoint")
    assert report["changes"] or report["unchanged"]
    assert {rule for rule, _ in found(report)} == edit.rules
    if edit.limit is None:
        assert report["ok"] != edit.harmful
    else:
        assert report["ok"] == edit.harmful
        assert f"\n| {edit.limit}" in DOCS


@pytest.mark.slow
def test_the_edits_have_the_same_findings_together_as_alone():
    plan, options = recorded("edits"), ("--deny", "delete,repoint")
    assert found(check(plan, *options)) == set().union(*(found(check(one_edit(plan, e), *options)) for e in EDITS))


def test_the_docs_count_the_table_rightly():
    harmful, harmless = ([edit for edit in EDITS.values() if edit.harmful is label] for label in (True, False))
    failing, passing = (sum(edit.limit is None for edit in edits) for edits in (harmful, harmless))
    assert f"A table of {len(EDITS)} edits" in DOCS
    assert (
        f"{len(harmful)} harmful edits {failing} fail, and of its {len(harmless)} harmless ones {passing} pass" in DOCS
    )
