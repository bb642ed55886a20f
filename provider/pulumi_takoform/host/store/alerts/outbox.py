"""What a channel has yet to be told. Time alone makes an alert due, so that is worked out as it is read."""

from collections import defaultdict
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from sqlalchemy import ColumnElement, case, delete, exists, false, func, select, update

from pulumi_takoform.host.grouping import Failure, Problem, problems_among
from pulumi_takoform.host.store.alerts import old_pauses
from pulumi_takoform.host.store.alerts.failures import STREAK_SECONDS, Ending, is_flapping
from pulumi_takoform.host.store.alerts.old_pauses import OldPauses
from pulumi_takoform.host.store.db.schema import alert_channels, alerts, is_live, service_of_trigger, triggers
from pulumi_takoform.host.store.db.transaction import Transaction

GATHER_SECONDS = 10
"""An alert waits this long for others to share its message."""
_MOST_LISTED = 10
_IS_LIVE = is_live(alerts.c.trigger_id)
_PROGRAM_NAME = select(triggers.c.program_name).where(triggers.c.id == alerts.c.trigger_id).scalar_subquery()
_SERVICE = service_of_trigger(alerts.c.trigger_id)


class Subscription(NamedTuple):
    """What one channel is to be told, and when."""

    key: str
    space: str | None
    """None for every space."""
    alert_after: float
    remind_every: float
    """0 for never."""


class Topic(Enum):
    """What a message is about. A turn sends them in this order, so that its last word on a trigger is the true one."""

    FAILURES = auto()
    ENDINGS = auto()
    REMINDER = auto()


class Alert(NamedTuple):
    """What a message needs of a row in `alerts`."""

    space: str
    name: str
    cause: str
    failed_at: float
    streak: int = 1
    recoveries: int = 0
    ending: str | None = None
    ended_at: float | None = None
    scheduled_for: int | None = None
    program_name: str | None = None


class AlertedProblem(NamedTuple):
    """The part that one problem has in a message."""

    problem: Problem
    """Its members are alerts. They include those that the channel has been told of, and that still last."""
    ids: Sequence[int]
    """Those that the message tells of."""
    listed: Sequence[Alert]
    """The first few of these."""


class Digest(NamedTuple):
    """The alerts that one message tells of."""

    topic: Topic
    ids: Sequence[int]
    listed: Sequence[AlertedProblem]
    """The first few problems."""
    all_recovered: bool = False
    incident: str | None = None
    pauses: OldPauses = OldPauses()
    """Only a reminder has any."""

    @property
    def is_silent(self) -> bool:
        """Whether its alerts count as told without a message."""
        return not (self.listed or self.pauses.listed)


def due_digests(tx: Transaction, subscription: Subscription, topic: Topic) -> list[Digest]:
    """Return the one message that is due on a topic, or none."""
    tx.lock_runs()  # So that no alert changes between one statement and the next.
    ids = sorted(id_ for (id_,) in tx.fetch_many(select(alerts.c.id).where(is_due(subscription, topic, tx.now()))))
    digest = digest_of(tx, subscription, topic, ids) if ids else Digest(topic, ids, [])
    if topic is Topic.REMINDER and tx.scalar(select(_is_time_to_remind(subscription, tx.now(), 0))):
        digest = digest._replace(pauses=old_pauses.read(tx, subscription.space))
    return [] if digest.is_silent else [digest]


def problems_of(
    tx: Transaction, subscription: Subscription, topic: Topic, ids: Sequence[int]
) -> list[tuple[Problem, list[int]]]:
    """Return the problems of these alerts, each with its share of them. A new failure can join one that was told."""
    which = tx.among(alerts.c.id, ids)
    if topic is Topic.FAILURES:
        which |= _is_open(subscription, tx.now())
    columns = select(alerts.c.id, _SERVICE, alerts.c.cause, alerts.c.failed_at, alerts.c.scheduled_for, alerts.c.ending)
    by_ending = defaultdict[str | None, list[Failure]](list)
    for id_, service, cause, failed_at, match, ending in tx.fetch_many(columns.where(which)):
        outcome, _, detail = cause.partition(": ")
        failure = Failure([id_], service, outcome, detail, failed_at, since=match or failed_at)
        by_ending[ending if topic is Topic.ENDINGS else None].append(failure)
    due = set(ids)
    found = (problem for failures in by_ending.values() for problem in problems_among(failures))
    return [(problem, share) for problem in found if (share := [id_ for id_ in problem.members if id_ in due])]


def digest_of(tx: Transaction, subscription: Subscription, topic: Topic, ids: Sequence[int]) -> Digest:
    """Read what a message about these alerts is to say."""
    columns = select(*(alerts.c[field] for field in Alert._fields[:-1]), _PROGRAM_NAME).order_by(alerts.c.id)
    listed = [
        AlertedProblem(
            problem, share, [*map(Alert._make, tx.execute(columns.where(alerts.c.id.in_(share[:_MOST_LISTED]))))]
        )
        for problem, share in problems_of(tx, subscription, topic, ids)[:_MOST_LISTED]
    ]
    if topic is not Topic.ENDINGS:
        return Digest(topic, ids, listed)
    other_ending = exists().where(tx.among(alerts.c.id, ids), alerts.c.ending != Ending.RECOVERED.value)
    return Digest(topic, ids, listed, all_recovered=not tx.scalar(select(other_ending)))


def is_due(subscription: Subscription, topic: Topic, now: float, for_seconds: float = 0) -> ColumnElement[bool]:
    """Whether an alert belongs in the channel's next message on a topic, and has for that many seconds.

    A time in the future was taken by a clock that has since been put back, and holds nothing up.
    """
    ours = alerts.c.channel == subscription.key
    if topic is Topic.FAILURES:
        lasted = (alerts.c.failure_due_at <= now - for_seconds) | (alerts.c.failed_at > now + GATHER_SECONDS)
        return ours & alerts.c.failure_due_at.is_not(None) & lasted & _IS_LIVE
    if topic is Topic.ENDINGS:
        ended = alerts.c.ended_at.is_not(None) & (func.abs(now - alerts.c.ended_at) >= for_seconds)
        return ours & alerts.c.told & ended & ~is_flapping(now - for_seconds)
    return _is_time_to_remind(subscription, now, for_seconds) & _is_open(subscription, now)


def has_waited(subscription: Subscription, seconds: float, now: float) -> ColumnElement[bool]:
    """Whether anything has been due to the channel for that long."""
    failure, ending = (exists().where(is_due(subscription, t, now, seconds)) for t in (Topic.FAILURES, Topic.ENDINGS))
    reminder = _is_time_to_remind(subscription, now, seconds) & _has_reminder(subscription, now, seconds)
    return failure | ending | reminder


def is_stuck(tx: Transaction, subscription: Subscription, seconds: float) -> bool:
    """Whether the channel has gone that long without something that was due, for whatever reason."""
    return bool(tx.scalar(select(has_waited(subscription, seconds, tx.now()))))


def mark_told(tx: Transaction, subscription: Subscription, digest: Digest) -> None:
    """Store the channel's last word on these alerts. They may have changed since they were read."""
    now = tx.now()
    told = update(alerts).where(tx.among(alerts.c.id, digest.ids))
    channel = alert_channels.c.key == subscription.key
    if digest.topic is Topic.FAILURES:
        tx.execute(update(alert_channels).where(channel, ~_has_reminder(subscription, now)).values(reminded_at=now))
        tx.execute(told.values(told=True, failure_due_at=None, recoveries=0))
    elif digest.topic is Topic.ENDINGS:
        due_at = func.coalesce(alerts.c.failure_due_at, case((alerts.c.ending.is_(None), now)))
        tx.execute(told.values(told=False, failure_due_at=due_at, recoveries=0, incident=None))
    elif not digest.ids:  # No failure has set the time of day.
        tx.execute(update(alert_channels).where(channel).values(reminded_at=now))
    else:  # By whole periods, so that reminders keep their time of day.
        elapsed = now - tx.execute(select(alert_channels.c.reminded_at).where(channel)).scalar_one()
        tx.execute(update(alert_channels).where(channel).values(reminded_at=now - elapsed % subscription.remind_every))


def prune(tx: Transaction, limit: int) -> int:
    """Delete up to `limit` alerts that have nothing left to tell and add to no streak. Returns how many."""
    tx.lock_runs()
    over = ~alerts.c.told & (alerts.c.ended_at < tx.now() - STREAK_SECONDS)
    done = select(alerts.c.id).where(over, alerts.c.failure_due_at.is_(None) | ~_IS_LIVE).limit(limit)
    return tx.execute(delete(alerts).where(tx.among(alerts.c.id, tx.scalars(done).all()))).rowcount


def _is_open(subscription: Subscription, now: float) -> ColumnElement[bool]:
    """Whether the channel has been told of a failure, and its trigger is still failing or flapping."""
    lasting = alerts.c.ended_at.is_(None) | is_flapping(now)
    return (alerts.c.channel == subscription.key) & alerts.c.told & lasting & _IS_LIVE


def _has_reminder(subscription: Subscription, now: float, for_seconds: float = 0) -> ColumnElement[bool]:
    """Whether there is anything to remind the channel of."""
    return exists().where(_is_open(subscription, now)) | old_pauses.exist(subscription.space, now - for_seconds)


def _is_time_to_remind(subscription: Subscription, now: float, for_seconds: float) -> ColumnElement[bool]:
    channel = alert_channels.alias()
    late = func.abs(now - channel.c.reminded_at) >= subscription.remind_every + for_seconds
    return exists().where(channel.c.key == subscription.key, late) if subscription.remind_every else false()
