"""Write a field's values as a short text that every host reads in the same way."""

from functools import lru_cache

from pulumi_takoform.cron.fields import DAY, WEEKDAY, Field, Values


@lru_cache(maxsize=4096)
def spell(field: Field, values: Values) -> str:
    """Write `values` as a comma-separated list of terms. Two ways are tried, and the shorter text wins."""
    if values == field.every:
        return "*"
    terms = _candidate_terms(field, values)
    return min(_spell_in_order(values, terms), _spell_with_overlaps(values, terms), key=len)


def _candidate_terms(field: Field, values: Values) -> dict[Values, str]:
    """Map each evenly spaced series within `values` to its term, such as `5`, `1-5`, `1-31/2` or `*/15`."""
    terms: dict[Values, str] = {(value,): str(value) for value in values}
    for first in values:
        for step in range(1, values[-1] - first + 1):
            series: Values = (first,)
            while (last := series[-1] + step) in values:
                series += (last,)
                # Hosts disagree on what `*/STEP` means in a day field, so there it is written as a range.
                if first == field.low and last + step > field.high and field not in (DAY, WEEKDAY):
                    if len(series) > 2 or len(field.every) % step == 0:
                        terms[series] = f"*/{step}"
                elif len(series) > 2:
                    terms[series] = f"{first}-{last}" + (f"/{step}" if step > 1 else "")
    return terms


def _spell_in_order(values: Values, terms: dict[Values, str]) -> str:
    """Find the shortest text in which each term covers the values that follow those of the term before it."""
    best = [""]  # best[n] is the shortest text for the first n values.
    for end in range(1, len(values) + 1):
        last_terms = ((start, terms.get(values[start:end])) for start in range(end))
        best.append(min((f"{best[start]},{term}" for start, term in last_terms if term), key=len))
    return best[-1].removeprefix(",")


def _spell_with_overlaps(values: Values, terms: dict[Values, str]) -> str:
    """Keep adding the term that covers the most new values per character. Terms may overlap, as in `*/2,*/3`."""
    uncovered, chosen = set(values), []
    while uncovered:
        chosen.append(max(terms, key=lambda series: len(uncovered.intersection(series)) / (len(terms[series]) + 1)))
        uncovered.difference_update(chosen[-1])
    return ",".join(terms[series] for series in sorted(chosen))
