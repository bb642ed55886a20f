"""The rules of a plan check. Each is a function that is named as the rule is, and yields what it finds."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from pulumi_takoform.plan.rules import (
    current_period,
    denials,
    duplicates,
    each_trigger,
    failures,
    frequency,
    renames,
    secrets,
    short_months,
)
from pulumi_takoform.plan.rules.context import Context
from pulumi_takoform.plan.rules.found import Findings


class Rule(NamedTuple):
    severity: Literal["error", "warning"]
    find: Callable[[Context], Findings]
    can_be_accepted: bool = True
    """False if `up` would fail, or the plan is not whole. No reviewer can change that."""


_RULES = (
    Rule("error", failures.preview_failed, can_be_accepted=False),
    Rule("error", denials.denied),
    Rule("error", failures.handler_dropped, can_be_accepted=False),
    Rule("error", failures.name_taken, can_be_accepted=False),
    Rule("warning", renames.renamed),
    Rule("warning", each_trigger.never_fires),
    Rule("warning", each_trigger.day_or_weekday),
    Rule("warning", frequency.frequency_jump),
    Rule("warning", frequency.frequency_drop),
    Rule("warning", secrets.secret_removed),
    Rule("warning", each_trigger.uneven_step),
    Rule("warning", each_trigger.clock_change),
    Rule("warning", short_months.skips_months),
    Rule("warning", duplicates.duplicate),
    Rule("warning", current_period.run_skipped),
    Rule("warning", current_period.run_repeated),
    Rule("warning", each_trigger.unverified),
)
RULES = {rule.find.__name__.replace("_", "-"): rule for rule in _RULES}
