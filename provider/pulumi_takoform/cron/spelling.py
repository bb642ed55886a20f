"""Write a field's values as a short text that every host reads in the same way."""

from functools import lru_cache

from pulumi_takoform.cron.fields import DAY, WEEKDAY, Field, Values


@lru_cache(maxsize=4096)
def spell(field: Field, values: Values) -> str:
    """The shorter of two spellings: the best one whose terms follow each other, and a greedy one where they overlap."""
    if values == field.every:
        return "*"
    terms = _terms(field, values)
    return min(_in_order(values, terms), _overlapping(values, terms), key=len)


def _terms(field: Field, values: Values) -> dict[Values, str]:
    """Each evenly spaced run of the values that is worth a term of its own."""
    terms: dict[Values, str] = {(value,): str(value) for value in values}
    for first in values:
        for step in range(1, values[-1] - first + 1):
            run: Values = (first,)
            while (last := run[-1] + step) in values:
                run += (last,)
                # Hosts disagree on a day field that has a * and is not just that.
                if first == field.low and last + step > field.high and field not in (DAY, WEEKDAY):
                    if len(run) > 2 or len(field.every) % step == 0:
                        terms[run] = f"*/{step}"
                elif len(run) > 2:
                    terms[run] = f"{first}-{last}" + (f"/{step}" if step > 1 else "")
    return terms


def _in_order(values: Values, terms: dict[Values, str]) -> str:
    best = [""]  # For the first 0, 1, 2... values.
    for end in range(1, len(values) + 1):
        last_terms = ((start, terms.get(values[start:end])) for start in range(end))
        best.append(min((f"{best[start]},{term}" for start, term in last_terms if term), key=len))
    return best[-1].removeprefix(",")


def _overlapping(values: Values, terms: dict[Values, str]) -> str:
    left, chosen = set(values), []
    while left:
        chosen.append(max(terms, key=lambda run: len(left.intersection(run)) / (len(terms[run]) + 1)))
        left.difference_update(chosen[-1])
    return ",".join(terms[run] for run in sorted(chosen))
