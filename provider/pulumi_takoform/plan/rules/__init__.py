"""The rules of a plan check. Each is a function that is named as the rule is, and yields what it finds."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from pulumi_takoform.plan.rules import current_period, denials, duplicates, each_trigger, each_worker, failures, secrets
from pulumi_takoform.plan.rules.context import Context, Findings

Severity = Literal["error", "warning"]


class Rule(NamedTuple):
    severity: Severity
    find: Callable[[Context], Findings]


_RULES = (
    Rule("error", failures.preview_failed),
    Rule("error", denials.denied),
    Rule("error", failures.handler_dropped),
    Rule("error", failures.name_taken),
    Rule("warning", each_trigger.never_fires),
    Rule("warning", each_trigger.day_or_weekday),
    Rule("warning", each_worker.frequency_jump),
    Rule("warning", each_worker.frequency_drop),
    Rule("warning", secrets.secret_removed),
    Rule("warning", each_trigger.uneven_step),
    Rule("warning", each_trigger.clock_change),
    Rule("warning", each_worker.skips_months),
    Rule("warning", duplicates.duplicate),
    Rule("warning", current_period.run_skipped),
    Rule("warning", current_period.run_repeated),
    Rule("warning", each_trigger.unverified),
)
RULES = {rule.find.__name__.replace("_", "-"): rule for rule in _RULES}
