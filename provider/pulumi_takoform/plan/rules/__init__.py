"""The rules of a plan check. Each is a function that is named as the rule is, and yields what it finds."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from pulumi_takoform.plan.changes import Action
from pulumi_takoform.plan.rules import each_trigger, edits, errors, together
from pulumi_takoform.plan.rules.context import REPOINT, Context, Found

Severity = Literal["error", "warning"]


class Rule(NamedTuple):
    severity: Severity
    find: Callable[[Context], Found]


_RULES = (
    Rule("error", errors.preview_failed),
    Rule("error", errors.denied),
    Rule("error", errors.handler_dropped),
    Rule("error", errors.name_taken),
    Rule("warning", each_trigger.never_fires),
    Rule("warning", each_trigger.day_or_weekday),
    Rule("warning", each_trigger.frequency_jump),
    Rule("warning", each_trigger.uneven_step),
    Rule("warning", each_trigger.clock_change),
    Rule("warning", together.skips_months),
    Rule("warning", together.duplicate),
    Rule("warning", edits.run_skipped),
    Rule("warning", edits.run_repeated),
    Rule("warning", each_trigger.unverified),
)
RULES = {rule.find.__name__.replace("_", "-"): rule for rule in _RULES}
DENIABLE = [*Action, REPOINT]
