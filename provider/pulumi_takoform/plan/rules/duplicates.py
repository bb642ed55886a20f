"""The warning that two triggers make the same request at the same instant."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import reduce
from itertools import chain
from operator import or_
from typing import NamedTuple

from pulumi_takoform.cron.api import Cron
from pulumi_takoform.cron.timeline import ONE_MINUTE, timeline
from pulumi_takoform.cron.words import describe_match
from pulumi_takoform.plan.inputs import Request
from pulumi_takoform.plan.rules.context import YEAR, Context, Findings, Scheduled
from pulumi_takoform.state.urns import program_name
from pulumi_takoform.text import quote


class _Clash(NamedTuple):
    later: Scheduled
    earlier: Scheduled
    """The trigger that comes first in the list, and shares an instant with `later`."""
    when: str


def duplicate(context: Context) -> Findings:
    reported = set()
    for group in context.scheduled_by_worker.values():
        for later, earlier, when in _clashes(group, context.now):
            reported.add(later.trigger)
            yield (
                later.trigger.urn,
                f"This and {quote(program_name(earlier.trigger.urn))} both call worker "
                f"{context.worker_name(later.trigger)} at {when}. A service may take the two calls for one.",
            )
    for request, group in _shared_requests(context):
        for later, earlier, when in _clashes(group, context.now):
            same_worker = later.inputs.worker_address == earlier.inputs.worker_address
            # Secrets may tell two workers apart, as with one for each tenant. So warn of those only at a change.
            settled = request.has_secrets and not (_is_changing(context, later) or _is_changing(context, earlier))
            if same_worker or settled or later.trigger in reported:
                continue
            unless = ", unless their secrets differ" if request.has_secrets else ""
            yield (
                later.trigger.urn,
                f"This and {quote(program_name(earlier.trigger.urn))} make the same request at {when}{unless}: workers "
                f"{context.worker_name(later.trigger)} and {context.worker_name(earlier.trigger)} have the same URL.",
            )


def _shared_requests(context: Context) -> Iterator[tuple[Request, list[Scheduled]]]:
    """Give each request that several workers make, with the triggers of them all."""
    by_request = defaultdict(list)
    for group in context.scheduled_by_worker.values():
        worker = context.plan.new_worker(group[0].trigger)
        if worker and worker.after and worker.after.request.is_comparable:
            by_request[worker.after.request].append(group)
    return ((request, [*chain(*groups)]) for request, groups in by_request.items() if len(groups) > 1)


def _is_changing(context: Context, scheduled: Scheduled) -> bool:
    worker = context.plan.new_worker(scheduled.trigger)
    return bool(scheduled.trigger.action or (worker and worker.action))


def _clashes(group: list[Scheduled], now: datetime) -> Iterable[_Clash]:
    """Find the triggers that share an instant. Unchanged ones go first, so that the changed one gets the finding."""
    group = [scheduled for scheduled in group if not scheduled.inputs.paused]
    if len(group) < 2:
        return ()
    by_zone = defaultdict(list)
    for scheduled in sorted(group, key=lambda scheduled: scheduled.trigger.action is not None):
        by_zone[scheduled.cron.zone].append(scheduled)
    across = _across_zones(list(by_zone.values()), now) if len(by_zone) > 1 else ()
    return chain(*map(_in_one_zone, by_zone.values()), across)


def _in_one_zone(group: list[Scheduled]) -> Iterator[_Clash]:
    # For each minute and hour, a bit for each earlier trigger that uses it. Only those with a shared time are compared.
    at_minute, at_hour = [0] * 60, [0] * 24
    first_with: dict[Cron, int] = {}
    for index, later in enumerate(group):
        cron = later.cron
        if cron.never_fires:
            continue
        if (first := first_with.setdefault(cron, index)) != index:
            yield _Clash(later, group[first], _shared_time(cron, cron))
            continue
        same_time = reduce(or_, [at_minute[m] for m in cron.minutes]) & reduce(or_, [at_hour[h] for h in cron.hours])
        while same_time:
            earlier = group[_lowest_bit(same_time)]
            if earlier.cron.calendar & cron.calendar:
                yield _Clash(later, earlier, _shared_time(cron, earlier.cron))
                break
            same_time &= same_time - 1
        for users, values in ((at_minute, cron.minutes), (at_hour, cron.hours)):
            for value in values:
                users[value] |= 1 << index


def _across_zones(groups: list[list[Scheduled]], now: datetime) -> Iterator[_Clash]:
    """Compare each minute of the next year, because two zones' clocks line up differently as the seasons change."""
    start = now.replace(second=0, microsecond=0) + ONE_MINUTE
    clashing_at: defaultdict[int, list[Scheduled]] = defaultdict(list)
    used = unmatched = 0
    for group in groups:
        used_by_other_zones = used
        for later in group:
            matches = timeline(later.cron, start, start + YEAR)
            used |= matches
            if matches & used_by_other_zones:
                minute = _lowest_bit(matches & used_by_other_zones)
                clashing_at[minute].append(later)
                unmatched |= 1 << minute
    # A second pass finds the earlier trigger of each clash. To keep every timeline would take 65 kB a trigger.
    for earlier in chain.from_iterable(groups):
        minutes = unmatched and unmatched & timeline(earlier.cron, start, start + YEAR)
        unmatched ^= minutes
        while minutes:
            minute = _lowest_bit(minutes)
            when = describe_match(start + minute * ONE_MINUTE)
            yield from (_Clash(later, earlier, when) for later in clashing_at[minute])
            minutes ^= 1 << minute


def _shared_time(one: Cron, other: Cron) -> str:
    hour, minute = min({*one.hours} & {*other.hours}), min({*one.minutes} & {*other.minutes})
    return f"{hour:02}:{minute:02} {f'{one.zone} time' if one.zone else 'UTC'} on some days"


def _lowest_bit(bits: int) -> int:
    return (bits & -bits).bit_length() - 1
