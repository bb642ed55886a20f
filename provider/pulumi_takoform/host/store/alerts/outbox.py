"""Which alerts each channel has yet to get, and which replica is sending them."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, exists, func, select, true, update

from pulumi_takoform.host.store.alerts.kinds import FAILURES, AlertKind
from pulumi_takoform.host.store.db.schema import alert_channels, alert_states, alerts, failure_starts, replicas
from pulumi_takoform.host.store.db.transaction import Transaction

_GATHER_SECONDS = 10  # An alert waits this long for others to share its message.
_SPACING_SECONDS = 30  # Between two turns of a channel, whether the first worked or not.
_UNSEEN_SECONDS = 86_400
_MOST_LISTED = 10

_other = alerts.alias("other")
_OF_NAME = (_other.c.space == alerts.c.space) & (_other.c.name == alerts.c.name)
_IS_FAILURE = alerts.c.kind.in_([kind.value for kind in FAILURES])
_IS_WAITING = (alerts.c.id > alert_channels.c.all_sent) & (
    alert_channels.c.space.is_(None) | (alert_channels.c.space == alerts.c.space)
)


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


def lock_channels(tx: Transaction) -> None:
    """Have replicas write alerts one at a time, so that each change is noted once, and ids are committed in order."""
    tx.execute(select(alert_channels.c.key).order_by(alert_channels.c.key).with_for_update())


def register(tx: Transaction, spaces: Mapping[str, str | None]) -> None:
    """Take in a replica's channels, as {key: space}, and forget those that no replica has had for a day."""
    lock_channels(tx)
    now = tx.now()
    for key in sorted(spaces):
        insert = tx.insert(alert_channels).values(key=key, space=spaces[key], seen_at=now)
        tx.execute(insert.on_conflict_do_update(index_elements=["key"], set_={"seen_at": now}))
    forgotten = tx.execute(delete(alert_channels).where(alert_channels.c.seen_at < now - _UNSEEN_SECONDS)).rowcount
    if forgotten and not tx.scalar(select(exists().select_from(alert_channels))):
        for table in (failure_starts, alert_states, alerts):  # Nobody keeps them up to date now.
            tx.execute(delete(table))


def prune(tx: Transaction, limit: int) -> int:
    """Delete up to `limit` alerts that all channels have had. A failure stays while it lasts, for a new channel."""
    over = ~_IS_FAILURE | exists().where(_OF_NAME, _other.c.id > alerts.c.id)
    done = select(alerts.c.id).where(over, ~exists().where(_IS_WAITING)).order_by(alerts.c.id).limit(limit)
    return tx.execute(delete(alerts).where(alerts.c.id.in_(tx.scalars(done).all()))).rowcount


def is_due(tx: Transaction, key: str, replica: str) -> bool:
    return tx.scalar(select(alert_channels.c.key).where(_due(key, replica, tx.now()))) is not None


def take_turn(tx: Transaction, key: str, replica: str) -> Turn | None:
    lock_channels(tx)
    now = tx.now()
    take = update(alert_channels).where(_due(key, replica, now)).values(replica=replica, tried_at=now)
    row = tx.execute(
        take.returning(alert_channels.c.space, alert_channels.c.failures_sent, alert_channels.c.all_sent)
    ).first()
    if row is None:
        return None
    return Turn(row.space, row.failures_sent, row.all_sent, tx.scalar(select(func.max(alerts.c.id))) or 0)


def record(tx: Transaction, key: str, replica: str, turn: Turn, *, release: bool) -> None:
    """Store how far a turn has come, unless another replica has taken it over."""
    values = {"failures_sent": turn.failures_sent, "all_sent": turn.all_sent, "replica": None if release else replica}
    tx.execute(
        update(alert_channels).where(alert_channels.c.key == key, alert_channels.c.replica == replica).values(values)
    )


def failures(tx: Transaction, turn: Turn) -> Digest:
    """The newest failure of each trigger."""
    newer = exists().where(_OF_NAME, _other.c.id > alerts.c.id, _other.c.id <= turn.last)
    newer = newer.where(_other.c.kind.in_([kind.value for kind in FAILURES]))
    return _digest(tx, turn, _IS_FAILURE & (alerts.c.id > turn.failures_sent) & ~newer)


def endings(tx: Transaction, turn: Turn) -> Digest:
    """Those that are their trigger's last alert, so that a channel's last word on a trigger is the true one."""
    newer = exists().where(_OF_NAME, _other.c.id > alerts.c.id, _other.c.id <= turn.last)
    return _digest(tx, turn, ~_IS_FAILURE & (alerts.c.id > turn.all_sent) & ~newer)


def _digest(tx: Transaction, turn: Turn, which: ColumnElement[bool]) -> Digest:
    which &= (alerts.c.id <= turn.last) & (alerts.c.space == turn.space if turn.space else true())
    counts = select(func.count(), func.count().filter(alerts.c.kind == AlertKind.RECOVERED.value)).where(which)
    triggers, recovered = tx.execute(counts).one()
    recoveries = select(func.count()).where(_OF_NAME, _other.c.id > turn.all_sent, _other.c.id < alerts.c.id)
    recoveries = recoveries.where(_other.c.kind == AlertKind.RECOVERED.value)
    listed = select(*(alerts.c[field] for field in Alert._fields[:-1]), recoveries.scalar_subquery()).where(which)
    rows = tx.execute(listed.order_by(alerts.c.id).limit(_MOST_LISTED))
    return Digest(triggers, recovered, [Alert._make(row) for row in rows])


def _due(key: str, replica: str, now: float) -> ColumnElement[bool]:
    """Ages count in both directions, so that a clock which is put back holds nothing up."""
    oldest = select(alerts.c.noted_at).where(_IS_WAITING).order_by(alerts.c.id).limit(1).correlate(alert_channels)
    taken = (
        exists().where(replicas.c.id == alert_channels.c.replica, replicas.c.id != replica).correlate(alert_channels)
    )
    return (
        (alert_channels.c.key == key)
        & exists().where(replicas.c.id == replica)  # Or the others would take its turn for that of a dead replica.
        & ~taken
        & (func.abs(now - alert_channels.c.tried_at) >= _SPACING_SECONDS)
        & (func.abs(now - oldest.scalar_subquery()) >= _GATHER_SECONDS)
    )
