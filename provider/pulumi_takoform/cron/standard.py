"""The standard grammar: five-field cron as people type it, less what has two meanings or not the one it seems to."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from pulumi_takoform.cron import vixie
from pulumi_takoform.cron.errors import CronError, check_length, refusal
from pulumi_takoform.cron.fields import DAY, HOUR, MINUTE, WEEKDAY
from pulumi_takoform.cron.schedule import Cron
from pulumi_takoform.cron.spelling import spell
from pulumi_takoform.cron.vixie import Part, Term
from pulumi_takoform.cron.words import describe
from pulumi_takoform.text import quote, quote_all

_DAY_MINUTES = 24 * 60


@lru_cache(maxsize=4096)
def parse_standard(text: str) -> Cron:
    check_length(text)
    try:
        parts = vixie.take_apart(text)
    except vixie.FieldCountError as example:
        count = len(text.split())
        found = "it is no known macro" if "@" in text else f"it has {count}" if count else "it is empty"
        raise refusal(text, f"{vixie.five_fields_rule(found)}.", str(example)) from None
    except vixie.NotCronError as reason:
        raise refusal(text, str(reason)) from None
    if doubt := next(_doubts(text, parts), None):
        raise refusal(text, *doubt)
    return cron_of(parts)


def is_standard(text: str) -> bool:
    try:
        parse_standard(text)
    except CronError:
        return False
    return True


def cron_of(parts: tuple[Part, ...]) -> Cron:
    minutes, hours, days, months, weekdays = (part.values for part in parts)
    return Cron(minutes, hours, days, months, weekdays)


def _doubts(text: str, parts: tuple[Part, ...]) -> Iterator[list[str]]:
    """Each reason to refuse, as lines: what is wrong, and then each reading with its rewrite."""
    cleaned = vixie.clean(text)
    if cleaned != " ".join(text.split()):
        stray = next((c for c in text if not c.isascii() and not c.isspace()), None)
        yield [f"it has {vixie.character_name(stray) if stray else 'quotes around it'}.", f"Write {quote(cleaned)}."]
    for part in parts:
        for term in part.terms:
            if term.backwards:
                yield _backwards(parts, part, term)
            if term.step > len(part.field.every):
                yield _long_step(parts, part, term)
    days, weekdays = parts[2], parts[4]
    if "*" not in (days.text, weekdays.text):
        for part in (days, weekdays):
            if part.text.startswith("*") or part.whole:
                yield _both_days(parts, part)


def _backwards(parts: tuple[Part, ...], part: Part, term: Term) -> list[str]:
    field = part.field
    first = term.first % 7 if field is WEEKDAY else term.first
    size = len(field.every)
    around = [(first - field.low + n) % size + field.low for n in range(0, (term.last - first) % size + 1, term.step)]
    swapped = f"{term.last}-{term.first}" + (f"/{term.step}" if term.step > 1 else "")
    return [
        f"the {field.name} range {quote(term.text)} runs backwards, which cron programs read in different ways.",
        f"To go round past the end, write {_with_term(parts, part, term, ','.join(map(str, around)))}.",
        f"For the values in between, write {_with_term(parts, part, term, swapped)}.",
    ]


def _long_step(parts: tuple[Part, ...], part: Part, term: Term) -> list[str]:
    field = part.field
    lines = [
        f"the step in {quote(term.text)} is larger than the {field.name} field, and a step starts again with its "
        f"field. So it matches only {field.name} {term.first}.",
        f"For that, write {_with_term(parts, part, term, str(term.first))}.",
    ]
    if field is MINUTE and part.text == term.text and parts[1].whole and _DAY_MINUTES % term.step == 0:
        hours = defaultdict(list)
        for minutes in range(term.first, _DAY_MINUTES, term.step):
            hours[minutes % 60].append(minutes // 60)
        rest = [other.text for other in parts[2:]]
        crons = [" ".join([str(minute), spell(HOUR, tuple(at)), *rest]) for minute, at in hours.items()]
        count = "write" if len(crons) == 1 else "declare each of"
        return [*lines, f"For every {term.step} minutes, {count} {quote_all(crons)}."]
    return [*lines, "For a longer interval, fire more often and let the handler test the time."]


def _both_days(parts: tuple[Part, ...], doubtful: Part) -> list[str]:
    cron = cron_of(parts)
    if not (cron.by_day or cron.by_weekday):
        return ["both day fields are set, and each covers its whole range.", f"Write {_in_words(cron)}."]
    why = "covers its whole range" if doubtful.whole else "starts with *"
    if cron.by_day and cron.by_weekday:
        either = cron
        both = f"write {quote(str(replace(cron, days=DAY.every)))} and let the handler test the date"
    else:
        either = replace(cron, days=DAY.every, weekdays=WEEKDAY.every)
        both = f"write {_in_words(cron)}"
    return [
        f"both day fields are set, and the {doubtful.field.name} {quote(doubtful.text)} {why}. Cron programs then "
        "disagree on whether a day must match either field or both.",
        f"For either, write {_in_words(either)}.",
        f"For both, {both}.",
    ]


def _in_words(cron: Cron) -> str:
    return f"{quote(str(cron))} ({describe(cron).replace(' UTC', '').removesuffix(',')})"


def _with_term(parts: tuple[Part, ...], part: Part, term: Term, instead: str) -> str:
    """The cron, quoted, with one term replaced and the other fields as they were."""
    mended = vixie.read_part(part.field, ",".join(instead if other is term else other.text for other in part.terms))
    text = mended.text if any(other.backwards for other in mended.terms) else spell(part.field, mended.values)
    return quote(" ".join(text if other is part else other.text for other in parts))
