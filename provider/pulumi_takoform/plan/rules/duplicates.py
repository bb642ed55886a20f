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
from pulumi_takoform.plan.rules.context import YEAR, Context, Scheduled
from pulumi_takoform.plan.rules.found import Findings, Found
from pulumi_takoform.plan.worker_inputs import Request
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
        for clash in _clashes(context, group):
            reported.add(clash.later.trigger)
            worker = context.worker_name(clash.later.trigger)
            words = f"both call worker {worker} at {clash.when}. A service may take the two calls for one."
            yield _found(context, clash, words)
    for request, group in _shared_requests(context):
        for clash in _clashes(context, group):
            later, earlier, when = clash
            if later.inputs.worker_address == earlier.inputs.worker_address or later.trigger in reported:
                continue
            # Credentials may tell two workers apart, as with one for each tenant. So mention those only at a change.
            if request.has_credentials and not (_is_changing(context, later) or _is_changing(context, earlier)):
                continue
            unless = ", unless their secrets differ" if request.has_credentials else ""
            workers = f"{context.worker_name(later.trigger)} and {context.worker_name(earlier.trigger)}"
            yield _found(
                context, clash, f"make the same request at {when}{unless}: workers {workers} have the same URL."
            )


def _found(context: Context, clash: _Clash, words: str) -> Found:
    later, earlier, _ = clash
    return Found(
        later.trigger.urn,
        f"This and {quote(program_name(earlier.trigger.urn))} {words}",
        involves=(earlier.trigger,),
        is_old=_keeps_its_calls(context, later) and _keeps_its_calls(context, earlier),
    )


def _keeps_its_calls(context: Context, scheduled: Scheduled) -> bool:
    """Tell whether a trigger already made the same request, at the same times."""
    trigger, plan = scheduled.trigger, context.plan
    deployed = context.deployed.get(trigger)
    if deployed is None or deployed.inputs.paused or deployed.cron != scheduled.cron:
        return False
    old, new = plan.old_request(trigger), plan.new_request(trigger)
    if old and new:
        is_same_worker = plan.old_worker(trigger) is plan.new_worker(trigger)
        return is_same_worker and (old.target, old.secrets) == (new.target, new.secrets)
    return deployed.inputs.worker_address == scheduled.inputs.worker_address


def _shared_requests(context: Context) -> Iterator[tuple[Request, list[Scheduled]]]:
    """Give each request that several workers make, with the triggers of them all."""
    by_request = defaultdict(list)
    for group in context.scheduled_by_worker.values():
        worker = context.plan.new_worker(group[0].trigger)
        if worker and worker.after and worker.after.request.target.is_shown:
            by_request[worker.after.request].append(group)
    return ((request, [*chain(*groups)]) for request, groups in by_request.items() if len(groups) > 1)


def _is_changing(context: Context, scheduled: Scheduled) -> bool:
    worker = context.plan.new_worker(scheduled.trigger)
    return bool(scheduled.trigger.action or (worker and worker.action))


def _clashes(context: Context, group: list[Scheduled]) -> Iterable[_Clash]:
    """Find each trigger that shares an instant with an earlier one.

    Those that keep their calls go first. So a new clash is put down to a changed trigger, and no old one can hide it.
    """
    group = [scheduled for scheduled in group if not scheduled.inputs.paused]
    if len(group) < 2:
        return ()
    group.sort(key=lambda scheduled: _keeps_its_calls(context, scheduled), reverse=True)
    by_zone = defaultdict(list)
    for scheduled in group:
        by_zone[scheduled.cron.zone].append(scheduled)
    across = _across_zones(group, context.now) if len(by_zone) > 1 else ()
    return {clash.later.trigger: clash for clash in chain(across, *map(_in_one_zone, by_zone.values()))}.values()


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


def _across_zones(group: list[Scheduled], now: datetime) -> Iterator[_Clash]:
    """Compare each minute of the next year, because two zones' clocks line up differently as the seasons change."""
    start = now.replace(second=0, microsecond=0) + ONE_MINUTE
    clashing_at: defaultdict[int, list[Scheduled]] = defaultdict(list)
    first_used_in: defaultdict[str | None, int] = defaultdict(int)
    used = unmatched = 0
    for later in group:
        matches = timeline(later.cron, start, start + YEAR)
        if shared := matches & used & ~first_used_in[later.cron.zone]:
            minute = _lowest_bit(shared)
            clashing_at[minute].append(later)
            unmatched |= 1 << minute
        first_used_in[later.cron.zone] |= matches & ~used
        used |= matches
    # A second pass finds the earlier trigger of each clash. To keep every timeline would take 65 kB a trigger.
    for earlier in group:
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
