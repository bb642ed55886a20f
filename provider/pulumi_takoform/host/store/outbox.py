"""Which alerts each channel has yet to get, and which replica is sending them."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, exists, func, select, true, update

from pulumi_takoform.host.store import backends
from pulumi_takoform.host.store.alert_tables import (
    FAILURES,
    Kind,
    alerts,
    channels,
    failure_starts,
    lock_channels,
    states,
)
from pulumi_takoform.host.store.clock import Clock
from pulumi_takoform.host.store.tables import replicas

_GATHER_SECONDS = 10  # An alert waits this long for others to share its message.
_SPACING_SECONDS = 30  # Between two turns of a channel, whether the first worked or not.
_UNSEEN_SECONDS = 86_400
_MOST_LISTED = 10

_other = alerts.alias("other")
_OF_NAME = (_other.c.space == alerts.c.space) & (_other.c.name == alerts.c.name)
_IS_FAILURE = alerts.c.kind.in_([kind.value for kind in FAILURES])
_IS_WAITING = (alerts.c.id > channels.c.all_sent) & (channels.c.space.is_(None) | (channels.c.space == alerts.c.space))


class Turn(NamedTuple):
    """One replica's right to send a channel the alerts up to `last`: a message of failures, then one of endings."""

    space: str | None
    failures_sent: int
    all_sent: int
    last: int


class Alert(NamedTuple):
    space: str
    name: str
    kind: str
    cause: str
    happened_at: float
    recoveries: int
    """How many earlier recoveries of this trigger the channel has not had, and will not get apart from this."""


class Digest(NamedTuple):
    """What one message is to say."""

    triggers: int
    recovered: int
    listed: list[Alert]


def register(connection: Connection, clock: Clock, spaces: Mapping[str, str | None]) -> None:
    """Take in a replica's channels, as {key: space}, and forget those that no replica has had for a day."""
    lock_channels(connection)
    now = clock.read(connection)
    for key in sorted(spaces):
        insert = backends.insert(connection, channels).values(key=key, space=spaces[key], seen_at=now)
        connection.execute(insert.on_conflict_do_update(index_elements=["key"], set_={"seen_at": now}))
    forgotten = connection.execute(delete(channels).where(channels.c.seen_at < now - _UNSEEN_SECONDS)).rowcount
    if forgotten and not connection.scalar(select(exists().select_from(channels))):
        for table in (failure_starts, states, alerts):  # Nobody keeps them up to date now.
            connection.execute(delete(table))


def prune(connection: Connection, limit: int) -> int:
    """Delete up to `limit` alerts that all channels have had. A failure stays while it lasts, for a new channel."""
    over = ~_IS_FAILURE | exists().where(_OF_NAME, _other.c.id > alerts.c.id)
    done = select(alerts.c.id).where(over, ~exists().where(_IS_WAITING)).order_by(alerts.c.id).limit(limit)
    return connection.execute(delete(alerts).where(alerts.c.id.in_(connection.scalars(done).all()))).rowcount


def is_due(connection: Connection, clock: Clock, key: str, replica: str) -> bool:
    return connection.scalar(select(channels.c.key).where(_due(key, replica, clock.read(connection)))) is not None


def take_turn(connection: Connection, clock: Clock, key: str, replica: str) -> Turn | None:
    lock_channels(connection)
    now = clock.read(connection)
    take = update(channels).where(_due(key, replica, now)).values(replica=replica, tried_at=now)
    row = connection.execute(take.returning(channels.c.space, channels.c.failures_sent, channels.c.all_sent)).first()
    if row is None:
        return None
    return Turn(row.space, row.failures_sent, row.all_sent, connection.scalar(select(func.max(alerts.c.id))) or 0)


def record(connection: Connection, key: str, replica: str, turn: Turn, *, release: bool) -> None:
    """Store how far a turn has come, unless another replica has taken it over."""
    values = {"failures_sent": turn.failures_sent, "all_sent": turn.all_sent, "replica": None if release else replica}
    connection.execute(update(channels).where(channels.c.key == key, channels.c.replica == replica).values(values))


def failures(connection: Connection, turn: Turn) -> Digest:
    """The newest failure of each trigger."""
    newer = exists().where(_OF_NAME, _other.c.id > alerts.c.id, _other.c.id <= turn.last)
    newer = newer.where(_other.c.kind.in_([kind.value for kind in FAILURES]))
    return _digest(connection, turn, _IS_FAILURE & (alerts.c.id > turn.failures_sent) & ~newer)


def endings(connection: Connection, turn: Turn) -> Digest:
    """Those that are their trigger's last alert, so that a channel's last word on a trigger is the true one."""
    newer = exists().where(_OF_NAME, _other.c.id > alerts.c.id, _other.c.id <= turn.last)
    return _digest(connection, turn, ~_IS_FAILURE & (alerts.c.id > turn.all_sent) & ~newer)


def _digest(connection: Connection, turn: Turn, which: ColumnElement[bool]) -> Digest:
    which &= (alerts.c.id <= turn.last) & (alerts.c.space == turn.space if turn.space else true())
    counts = select(func.count(), func.count().filter(alerts.c.kind == Kind.RECOVERED.value)).where(which)
    triggers, recovered = connection.execute(counts).one()
    recoveries = select(func.count()).where(_OF_NAME, _other.c.id > turn.all_sent, _other.c.id < alerts.c.id)
    recoveries = recoveries.where(_other.c.kind == Kind.RECOVERED.value)
    listed = select(*(alerts.c[field] for field in Alert._fields[:-1]), recoveries.scalar_subquery()).where(which)
    rows = connection.execute(listed.order_by(alerts.c.id).limit(_MOST_LISTED))
    return Digest(triggers, recovered, [Alert._make(row) for row in rows])


def _due(key: str, replica: str, now: float) -> ColumnElement[bool]:
    """Ages count in both directions, so that a clock which is put back holds nothing up."""
    oldest = select(alerts.c.noted_at).where(_IS_WAITING).order_by(alerts.c.id).limit(1).correlate(channels)
    taken = exists().where(replicas.c.id == channels.c.replica, replicas.c.id != replica).correlate(channels)
    return (
        (channels.c.key == key)
        & exists().where(replicas.c.id == replica)  # Or the others would take its turn for that of a dead replica.
        & ~taken
        & (func.abs(now - channels.c.tried_at) >= _SPACING_SECONDS)
        & (func.abs(now - oldest.scalar_subquery()) >= _GATHER_SECONDS)
    )
