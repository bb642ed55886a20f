"""The schema. A change here needs a migration, and a test holds the two together."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
    literal_column,
    text,
    true,
)

from pulumi_takoform.host.access import Spaces

metadata = MetaData()
_Id = BigInteger().with_variant(Integer(), "sqlite")
_Uid = Text().with_variant(Text(collation="C"), "postgresql")  # Lists are in ASCII order.


def within(space: ColumnElement[str], spaces: Spaces) -> ColumnElement[bool]:
    """Whether a row is in a token's spaces. The concatenation keeps a planner on the index that orders a page."""
    return true() if spaces is None else (space + "").in_(sorted(spaces))


def _partial_index(name: str, *columns: str, where: str) -> Index:
    return Index(name, *columns, sqlite_where=text(where), postgresql_where=text(where))


host_identity = Table("host_identity", metadata, Column("id", Text, primary_key=True))  # One row, made at random.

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
    Column("zone", Text),  # Null for UTC.
    Column("zone_rules", Text),  # With a zone: the version of the rules by which next_at was worked out.
    _partial_index("schedules_zone_rules", "zone_rules", where="zone_rules IS NOT NULL"),
    Index("schedules_due", "next_at"),
    Index("schedules_planned", "planned_at"),
    Index("schedules_worker", "worker_id"),
)

deleted_triggers = Table(  # Kept for an hour, so that a successor knows of a match that fell in between.
    "deleted_triggers",
    metadata,
    Column("lineage", Text, primary_key=True),  # Of its owner.
    Column("place", Text, nullable=False),  # JSON: its space and name, and its owner's project, stack and resource.
    Column("next_at", BigInteger),  # Its first match that has no run.
    Column("deleted_at", Double, nullable=False),
    Index("deleted_triggers_place", "place"),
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
    Column("started_at", Double),  # Stored before the call is sent, so a running run without it has had no call.
    Column("finished_at", Double),
    Column("replica", Text),  # Who is to make the call. Null while a running run waits for anyone.
    Column("repeated", Boolean, nullable=False, server_default=false()),  # A replica that died may have called.
    Column("ticket", Text),  # The digest of the ticket that a report must bring.
    Column("report_by", Double),  # Set only while the run awaits its report.
    Column("reported", Boolean, nullable=False, server_default=false()),
    Column("asked_by", Text),  # The name of the token that fired it, or that made the pause which skipped it.
    UniqueConstraint("trigger_id", "claimed_match", name="runs_once"),
    Index("runs_history", "trigger_name", "space", "id"),
    _partial_index("runs_calling", "replica", "scheduled_for", where="outcome = 'running' AND ticket IS NULL"),
    _partial_index("runs_ticket", "ticket", where="ticket IS NOT NULL"),
    _partial_index("runs_awaiting", "report_by", where="report_by IS NOT NULL"),
    sqlite_autoincrement=True,
)
IS_RUNNING = runs.c.outcome == literal_column("'running'")  # A literal, or the partial index goes unused.
IS_CALLING = IS_RUNNING & runs.c.ticket.is_(None)
"""Its call is still to be made or answered. Any other running run awaits a report."""

report_secrets = Table(  # A run has a row from its call until its report, if its worker has secrets.
    "report_secrets",
    metadata,
    Column("run_id", _Id, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True, autoincrement=False),
    Column("sealed", JSON, nullable=False),  # The worker's sealed bindings at the call.
)

troubles = Table(  # A name has a row while its last result is a failure, or its receiver is skipping its matches.
    "troubles",
    metadata,
    Column("space", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("failed_run", _Id),
    Column("failed_at", Double),
    Column("skips", BigInteger, nullable=False),  # The matches that the receiver has skipped since the last result.
    Column("skipped_since", BigInteger),  # The first of those matches.
    Column("skipped_run", _Id),  # The run of the last of them.
    Column("name_used_at", Double, nullable=False),  # Once no trigger has the name: when it was freed.
)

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
    Column("zone_rules", Text),  # The version that it has. Null once it is stopping, and claims nothing.
)

answering = Table(  # No foreign key, so that recording a run never waits for a change to its worker.
    "answering", metadata, Column("worker_id", _Id, primary_key=True, autoincrement=False)
)

triggers = resources.alias("triggers")
workers = resources.alias("workers")
attached = schedules.join(triggers, triggers.c.id == schedules.c.trigger_id).join(
    workers, workers.c.id == schedules.c.worker_id
)
