"""Parse the standard grammar: five-field cron as people type it, without what is ambiguous or misleading."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from pulumi_takoform.cron import vixie
from pulumi_takoform.cron.day_fields import is_disputed
from pulumi_takoform.cron.errors import MAX_LENGTH, CronError, check_length, refusal
from pulumi_takoform.cron.fields import DAY, HOUR, MINUTE, MONDAY_TO_FRIDAY, WEEKDAY
from pulumi_takoform.cron.schedule import Cron
from pulumi_takoform.cron.spelling import spell
from pulumi_takoform.cron.vixie import Part, Term
from pulumi_takoform.cron.words import describe
from pulumi_takoform.text import quote, quote_all

_MINUTES_PER_DAY = 24 * 60


@lru_cache(maxsize=4096)
def parse_standard(text: str, *, calendar_days: bool = False) -> Cron:
    """Parse a cron in the standard grammar. Raises CronError, with a rewrite for each possible reading."""
    check_length(text)
    try:
        parts = vixie.take_apart(text)
    except vixie.FieldCountError as example:
        count = len(text.split())
        found = f"it has {count}" if count else "it is empty"
        if "@" in text:
            found = "it is no known macro"
        raise refusal(text, f"{vixie.five_fields_rule(found)}.", str(example)) from None
    except vixie.NotCronError as reason:
        raise refusal(text, str(reason)) from None
    if not calendar_days and any(part.position for part in parts):
        raise refusal(text, vixie.CALENDAR_DAYS_NEED_A_ZONE, vixie.weekday_note(parts))
    if lines := next(_reasons_to_refuse(text, parts), None):
        raise refusal(text, *lines)
    return cron_of(parts)


def is_standard(text: str) -> bool:
    try:
        parse_standard(text)
    except CronError:
        return False
    return True


def cron_of(parts: tuple[Part, ...]) -> Cron:
    """Build a Cron from five parts, without checking them."""
    minutes, hours, days, months, weekdays = (part.values for part in parts)
    if parts[2].text == "lw":
        weekdays = MONDAY_TO_FRIDAY
    return Cron(minutes, hours, days, months, weekdays, position=parts[2].position or parts[4].position)


def quote_and_describe(cron: Cron) -> str:
    """Give a cron's text and then its words, with no zone."""
    return f"{quote(str(cron), MAX_LENGTH)} ({describe(cron).replace(' UTC', '').removesuffix(',')})"


def _reasons_to_refuse(text: str, parts: tuple[Part, ...]) -> Iterator[list[str]]:
    """Yield each reason as the lines of a message: what is wrong, then each possible reading with its rewrite."""
    cleaned = vixie.clean(text)
    if cleaned != " ".join(text.split()):
        stray = next((c for c in text if not c.isascii() and not c.isspace()), None)
        yield [f"it has {vixie.character_name(stray) if stray else 'quotes around it'}.", f"Write {quote(cleaned)}."]
    for part in parts:
        for term in part.terms:
            if term.backwards:
                yield _explain_backwards_range(parts, part, term)
            if term.step > len(part.field.every):
                yield _explain_long_step(parts, part, term)
    days, weekdays = parts[2], parts[4]
    if "*" not in (days.text, weekdays.text):
        if days.position or weekdays.position:
            yield ["with a calendar day, the other day field must be *.", "To fire on both, declare two triggers."]
        for part in (days, weekdays):
            if is_disputed(part):
                yield _explain_both_day_fields(parts, part)


def _explain_backwards_range(parts: tuple[Part, ...], part: Part, term: Term) -> list[str]:
    """Explain a range such as `22-2`, which may wrap around or be swapped."""
    field = part.field
    first = term.first % 7 if field is WEEKDAY else term.first
    size = len(field.every)
    distances = range(0, (term.last - first) % size + 1, term.step)
    wrapped = ",".join(str((first - field.low + distance) % size + field.low) for distance in distances)
    swapped = f"{term.last}-{term.first}" + (f"/{term.step}" if term.step > 1 else "")
    return [
        f"the {field.name} range {quote(term.text)} runs backwards, which cron programs read in different ways.",
        f"To go round past the end, write {_replace_term(parts, part, term, wrapped)}.",
        f"For the values in between, write {_replace_term(parts, part, term, swapped)}.",
    ]


def _explain_long_step(parts: tuple[Part, ...], part: Part, term: Term) -> list[str]:
    """Explain a step such as `*/90` in the minute field, which does not mean every 90 minutes."""
    field = part.field
    lines = [
        f"the step in {quote(term.text)} is larger than the {field.name} field, and a step starts again with its "
        f"field. So it matches only {field.name} {term.first}.",
        f"For that, write {_replace_term(parts, part, term, str(term.first))}.",
    ]
    if field is MINUTE and part.text == term.text and parts[1].whole and _MINUTES_PER_DAY % term.step == 0:
        hours = defaultdict(list)
        for minutes in range(term.first, _MINUTES_PER_DAY, term.step):
            hours[minutes % 60].append(minutes // 60)
        rest = [other.text for other in parts[2:]]
        crons = [" ".join([str(minute), spell(HOUR, tuple(at)), *rest]) for minute, at in hours.items()]
        verb = "write" if len(crons) == 1 else "declare each of"
        return [*lines, f"For every {term.step} minutes, {verb} {quote_all(crons)}."]
    return [*lines, "For a longer interval, fire more often and let the handler test the time."]


def _explain_both_day_fields(parts: tuple[Part, ...], ambiguous: Part) -> list[str]:
    """Explain day fields such as `*/2` with `1`, where programs disagree on whether one or both must match."""
    cron = cron_of(parts)
    if not (cron.by_day or cron.by_weekday):
        return ["both day fields are set, and each covers its whole range.", f"Write {quote_and_describe(cron)}."]
    why = "covers its whole range" if ambiguous.whole else "starts with *"
    if cron.by_day and cron.by_weekday:
        either = cron
        both = f"write {quote(str(replace(cron, days=DAY.every)))} and let the handler test the date"
    else:
        either = replace(cron, days=DAY.every, weekdays=WEEKDAY.every)
        both = f"write {quote_and_describe(cron)}"
    return [
        f"both day fields are set, and the {ambiguous.field.name} {quote(ambiguous.text)} {why}. Cron programs then "
        "disagree on whether a day must match either field or both.",
        f"For either, write {quote_and_describe(either)}.",
        f"For both, {both}.",
    ]


def _replace_term(parts: tuple[Part, ...], part: Part, term: Term, instead: str) -> str:
    """Quote the cron with `term` replaced by `instead`. The other fields stay as they were typed."""
    replaced = vixie.read_part(part.field, ",".join(instead if other is term else other.text for other in part.terms))
    text = replaced.text if any(other.backwards for other in replaced.terms) else spell(part.field, replaced.values)
    return quote(" ".join(text if other is part else other.text for other in parts))
