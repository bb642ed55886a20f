"""The schema. A change here needs a migration, and a test holds the two together."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    literal_column,
    text,
)

metadata = MetaData()
_Id = BigInteger().with_variant(Integer(), "sqlite")
_Uid = Text().with_variant(Text(collation="C"), "postgresql")  # Lists are in ASCII order.

resources = Table(
    "resources",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("uid", _Uid, nullable=False),
    Column("form", Text, nullable=False),
    Column("space", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("generation", BigInteger, nullable=False),
    Column("spec", Text, nullable=False),
    Column("last_operation", Text, nullable=False),
    Column("owner", Text),  # JSON. Null until a request names one.
    UniqueConstraint("uid", name="resources_uid"),
    UniqueConstraint("space", "name", name="resources_name"),
    Index("resources_listing", "space", "uid"),
    sqlite_autoincrement=True,  # Runs outlive their trigger, so its id must never come again.
)

schedules = Table(
    "schedules",
    metadata,
    Column("trigger_id", _Id, ForeignKey("resources.id"), primary_key=True, autoincrement=False),
    Column("worker_id", _Id, ForeignKey("resources.id"), nullable=False),
    Column("cron", Text, nullable=False),
    Column("next_at", BigInteger),  # The next unclaimed match; null for a date that never comes.
    Column("edited_at", Double, nullable=False),  # No match at or before this fires.
    Column("planned_at", Double, nullable=False),  # When next_at was worked out. If in the future, the clock went back.
    Index("schedules_due", "next_at"),
    Index("schedules_planned", "planned_at"),
    Index("schedules_worker", "worker_id"),
)

runs = Table(
    "runs",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("trigger_id", _Id, nullable=False),
    Column("trigger_uid", Text, nullable=False),
    Column("trigger_name", Text, nullable=False),
    Column("space", Text, nullable=False),
    Column("worker_id", _Id, nullable=False),
    Column("worker_name", Text, nullable=False),
    Column("scheduled_for", BigInteger, nullable=False),
    Column("claimed_match", BigInteger),  # Null for a manual run and for a gap, which use up no match.
    Column("missed_until", BigInteger),  # The last match of a gap.
    Column("manual", Boolean, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("detail", Text, nullable=False),
    Column("url", Text),
    Column("started_at", Double),
    Column("finished_at", Double),
    Column("replica", Text),  # Who is to make the call. Null while a running run waits for anyone.
    UniqueConstraint("trigger_id", "claimed_match", name="runs_once"),
    Index("runs_history", "trigger_name", "space", "id"),
    Index(
        "runs_running",
        "replica",
        sqlite_where=text("outcome = 'running'"),
        postgresql_where=text("outcome = 'running'"),
    ),
    sqlite_autoincrement=True,
)
IS_RUNNING = runs.c.outcome == literal_column("'running'")  # A literal, or the partial index goes unused.

operations = Table(
    "operations",
    metadata,
    Column("id", Text, primary_key=True),
    Column("idempotency_key", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("resource_uid", Text, nullable=False),
    Column("generation", BigInteger, nullable=False),
    Column("created_at", Double, nullable=False),
    UniqueConstraint("idempotency_key", name="operations_key"),
    Index("operations_age", "created_at"),
)

replicas = Table(
    "replicas",
    metadata,
    Column("id", Text, primary_key=True),
    Column("beats", BigInteger, nullable=False),
    Column("beat_at", Double, nullable=False),
)

triggers = resources.alias("triggers")
workers = resources.alias("workers")
attached = schedules.join(triggers, triggers.c.id == schedules.c.trigger_id).join(
    workers, workers.c.id == schedules.c.worker_id
)
