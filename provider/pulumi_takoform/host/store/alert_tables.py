"""The tables for alerts. An alert is one change of one trigger's state, and a message carries any number of them."""

from enum import StrEnum

from sqlalchemy import BigInteger, Boolean, Column, Connection, Double, Index, Integer, Table, Text, select

from pulumi_takoform.host.store.tables import metadata

_Id = BigInteger().with_variant(Integer(), "sqlite")


class Kind(StrEnum):
    FAILING = "failing"
    FLAPPING = "flapping"
    RECOVERED = "recovered"
    DELETED = "deleted"
    CLEARED = "cleared"
    """It is live and no longer failing, but no run has succeeded."""


FAILURES = (Kind.FAILING, Kind.FLAPPING)
"""The other kinds are endings."""

# While there is a channel, a failed run that follows no failure adds a row here, in the transaction that ends it. So
# a failure leaves a trace even if it is over before anyone looks, as after an outage of the host.
failure_starts = Table(
    "failure_starts",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("space", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("run", _Id, nullable=False),
    Index("failure_starts_name", "space", "name"),
)

states = Table(
    "alert_states",
    metadata,
    Column("space", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("failing", Boolean, nullable=False),  # Whether its last alert is a failure.
    Column("streak", BigInteger, nullable=False),  # How many failures have started, each soon after the one before.
    Column("noted_at", Double, nullable=False),  # This and the rest are of the last of those.
    Column("run", _Id, nullable=False),
    Column("failed_at", Double, nullable=False),
    Column("cause", Text, nullable=False),
)

alerts = Table(
    "alerts",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("space", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("cause", Text, nullable=False),
    Column("happened_at", Double, nullable=False),
    Column("noted_at", Double, nullable=False),
    Index("alerts_name", "space", "name", "id"),
    sqlite_autoincrement=True,  # A channel's place is an id, so none may come again.
)

channels = Table(
    "alert_channels",
    metadata,
    Column("key", Text, primary_key=True),  # A slow hash. The URL is a secret.
    Column("space", Text),  # Null for all spaces.
    Column("seen_at", Double, nullable=False),  # When a replica last had it among its flags.
    Column("failures_sent", _Id, nullable=False, server_default="0"),  # It has had the failures up to this alert,
    Column("all_sent", _Id, nullable=False, server_default="0"),  # and the endings too up to this one.
    Column("tried_at", Double, nullable=False, server_default="0"),
    Column("replica", Text),  # Who is sending to it.
)


def lock_channels(connection: Connection) -> None:
    """Replicas write alerts one at a time, so that each change is noted once, and ids are committed in order."""
    connection.execute(select(channels.c.key).order_by(channels.c.key).with_for_update())
