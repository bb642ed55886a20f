"""Which channels the replicas have, and which replica is sending to each."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, delete, exists, func, select, update

from pulumi_takoform.host.store.alerts import failures, outbox
from pulumi_takoform.host.store.alerts.outbox import Digest, Subscription
from pulumi_takoform.host.store.db.schema import alert_channels, alerts, replicas, runs, trigger_health
from pulumi_takoform.host.store.db.transaction import Transaction

SPACING_SECONDS = 30
"""The time between two turns of a channel, whether the first worked or not."""
_UNSEEN_SECONDS = 86_400
_IN_USE_SECONDS = 180  # A replica registers its channels each minute.


def register(tx: Transaction, subscriptions: Sequence[Subscription]) -> None:
    """Store a replica's channels, and forget those that no replica has had for a day."""
    tx.lock_runs()
    now = tx.now()
    for key, space, alert_after, _ in subscriptions:
        values = {"seen_at": now, "alert_after": alert_after}
        if not tx.execute(update(alert_channels).where(alert_channels.c.key == key).values(values)).rowcount:
            tx.execute(alert_channels.insert().values(key=key, space=space, **values))
            failing_now = runs.c.id.in_(select(trigger_health.c.failed_run))
            failures.begin_failures(tx, failing_now & (alert_channels.c.key == key), now)
    unseen = delete(alert_channels).where(alert_channels.c.seen_at < now - _UNSEEN_SECONDS)
    if forgotten := tx.scalars(unseen.returning(alert_channels.c.key)).all():
        tx.execute(delete(alerts).where(alerts.c.channel.in_(forgotten)))


def spaces_with_a_channel(tx: Transaction) -> set[str | None]:
    """Return the space of each channel that a replica has now. None stands for every space."""
    in_use = alert_channels.c.seen_at > tx.now() - _IN_USE_SECONDS
    return set(tx.scalars(select(alert_channels.c.space).where(in_use)))


def can_take_turn(tx: Transaction, subscription: Subscription, replica: str) -> bool:
    """Whether `take_turn` would succeed. This only reads, so it holds up no call."""
    return bool(tx.scalar(select(exists().where(_is_free_and_due(subscription, replica, tx.now())))))


def take_turn(tx: Transaction, subscription: Subscription, replica: str) -> bool:
    """Become the channel's only sender, if it has something to be told and no living replica is sending to it."""
    now = tx.now()
    take = update(alert_channels).where(_is_free_and_due(subscription, replica, now))
    return tx.execute(take.values(replica=replica, tried_at=now)).rowcount == 1


def record_sent(tx: Transaction, subscription: Subscription, replica: str, digest: Digest) -> None:
    """Store that the channel has had a message, unless another replica has taken its turn over."""
    tx.lock_runs()
    if tx.scalar(select(exists().where(_is_turn_of(subscription, replica)))):
        outbox.mark_told(tx, subscription, digest)


def end_turn(tx: Transaction, subscription: Subscription, replica: str) -> None:
    tx.execute(update(alert_channels).where(_is_turn_of(subscription, replica)).values(replica=None))


def _is_turn_of(subscription: Subscription, replica: str) -> ColumnElement[bool]:
    return (alert_channels.c.key == subscription.key) & (alert_channels.c.replica == replica)


def _is_free_and_due(subscription: Subscription, replica: str, now: float) -> ColumnElement[bool]:
    """Ages count in both directions, so that a clock which is put back holds nothing up."""
    taken = exists().where(replicas.c.id == alert_channels.c.replica, replicas.c.id != replica)
    return (
        (alert_channels.c.key == subscription.key)
        & exists().where(replicas.c.id == replica)  # Or the others would take its turn for that of a dead replica.
        & ~taken.correlate(alert_channels)
        & (func.abs(now - alert_channels.c.tried_at) >= SPACING_SECONDS)
        & outbox.has_waited(subscription, outbox.GATHER_SECONDS, now)
    )
