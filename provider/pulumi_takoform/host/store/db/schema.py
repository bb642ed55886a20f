"""Every table. A change here needs a migration, and a test checks that the migrations give this schema."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    ColumnElement,
    Double,
    ForeignKey,
    FromClause,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    case,
    false,
    func,
    literal_column,
    select,
    text,
    true,
)

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.host.access import Spaces
from pulumi_takoform.host.store.db.run_states import IN_A_STATE, State

metadata = MetaData()
_Id = BigInteger().with_variant(Integer(), "sqlite")
_Uid = Text().with_variant(Text(collation="C"), "postgresql")  # Lists are in ASCII order.


def within(space: ColumnElement[str], spaces: Spaces) -> ColumnElement[bool]:
    """Whether a row is in a token's spaces. Adding "" keeps the planner on the index that orders a page of rows."""
    return true() if spaces is None else (space + "").in_(sorted(spaces))


def _partial_index(name: str, *columns: str, where: str) -> Index:
    return Index(name, *columns, sqlite_where=text(where), postgresql_where=text(where))


# Resources

host_identity = Table(  # It has one row.
    "host_identity",
    metadata,
    Column("id", Text, primary_key=True),  # Made at random.
    Column("listening_at", Double),  # The last time at which a replica could have heard a sign of life.
)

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
    Column("program_name", Text),  # Its name in its owner's program. Null until a request gives it.
    Column("service", Text),  # Of a worker: the origin of its URL, or of its heaviest version's.
    UniqueConstraint("uid", name="resources_uid"),
    UniqueConstraint("space", "name", name="resources_name"),
    Index("resources_listing", "space", "uid"),
    Index("resources_program_name", "program_name"),
    sqlite_autoincrement=True,  # Runs outlive their trigger, so its id must never come again.
)

worker_settings = Table(
    "worker_settings",
    metadata,
    Column("worker_id", _Id, ForeignKey("resources.id", ondelete="CASCADE"), primary_key=True, autoincrement=False),
    Column("settings", Text, nullable=False),  # A StoredSettings, as JSON.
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

change_log = Table(
    "change_log",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("at", Double, nullable=False),
    Column("asked_by", Text, nullable=False),  # A token's name.
    Column("action", Text, nullable=False),
    Column("space", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("worker", Text),  # The name of a trigger's worker. Null in a change of a worker.
    Column("fields", Text, nullable=False),  # JSON: for each field that changed, its old and its new value.
    Index("change_log_name", "name", "space", "id"),
    Index("change_log_age", "at"),
    sqlite_autoincrement=True,
)

# Scheduling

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
    Column("paused_in_program", Boolean, nullable=False, server_default=false()),  # If so, next_at is null.
    Column("catch_up", Integer),  # In seconds. Null if a missed match is never called.
    _partial_index("schedules_zone_rules", "zone_rules", where="zone_rules IS NOT NULL"),
    Index("schedules_due", "next_at"),
    Index("schedules_planned", "planned_at"),
    Index("schedules_worker", "worker_id"),
)

deleted_triggers = Table(  # Kept for a while, so that a successor can have its id.
    "deleted_triggers",
    metadata,
    Column("trigger_id", _Id, primary_key=True, autoincrement=False),
    Column("lineage", Text),  # Of its owner, if it had one.
    Column("space", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("cron", Text),  # Null if an earlier release deleted it.
    Column("zone", Text),
    Column("next_at", BigInteger),  # Its first match that has no run.
    Column("deleted_at", Double, nullable=False),
    Column("awaited", Boolean, nullable=False),  # Its delete said that a successor is to come.
    Column("place", Text),  # If so, the project, stack and resource that are to make it.
    Index("deleted_triggers_lineage", "lineage"),
    Index("deleted_triggers_place", "place"),
    Index("deleted_triggers_name", "space", "name"),
)

pauses = Table(
    "pauses",
    metadata,
    Column("trigger_id", _Id, primary_key=True, autoincrement=False),
    Column("scope", Text, primary_key=True),  # Empty for the trigger's own. Otherwise it says which many were paused.
    Column("paused_by", Text, nullable=False),  # A token's name.
    Column("reason", Text),
    Column("paused_at", Double, nullable=False),
    Column("until", Double),  # Null for "until it is resumed". The row outlasts this, for the matches that it covered.
    Column("has_run", Boolean, nullable=False),  # Its skipped run has been written.
)

# Runs

runs = Table(
    "runs",
    metadata,
    Column("id", _Id, primary_key=True),
    # Whose it is
    Column("trigger_id", _Id, nullable=False),
    Column("trigger_uid", Text, nullable=False),  # As it was at the match.
    Column("trigger_name", Text, nullable=False),
    Column("space", Text, nullable=False),
    Column("worker_id", _Id, nullable=False),
    Column("worker_name", Text, nullable=False),
    Column("to_endpoint", Boolean, nullable=False, server_default=false()),  # Its calls have an Idempotency-Key.
    # What it is for
    Column("scheduled_for", BigInteger, nullable=False),
    Column("claimed_match", BigInteger),  # The match that it uses up. Null for a manual run, and most gaps.
    Column("missed_until", BigInteger),  # The last match of a gap.
    Column("manual", Boolean, nullable=False),
    Column("makes_good", _Id),  # Of a manual run for an earlier match: that match's first run.
    Column("keyed_by_match", Boolean, nullable=False, server_default=false()),  # Else its key has FIRST_RUN in it.
    Column("asked_by", Text),  # The name of the token that fired it, or that made the pause which skipped it.
    # Where it stands. Only `runs.moves` changes the state and the outcome.
    Column("state", Text, nullable=False, server_default=State.ENDED.value),
    Column("outcome", Text, nullable=False),
    Column("started_at", Double),  # When its first try began, or was about to.
    Column("finished_at", Double),
    Column("settled_at", Double),  # When its match was dismissed or made good. Its failure counts no more.
    # Its last try
    Column("detail", Text, nullable=False),
    Column("url", Text),
    Column("status", Integer),
    Column("request_id", Text),
    Column("replica", Text),
    Column("sent_at", Double),
    Column("has_left", Boolean, nullable=False, server_default=false()),  # Of a sent call: a heartbeat saw it leave.
    # Its next try
    Column("tries", Integer, nullable=False, server_default="0"),  # Those that have ended.
    Column("retries_used", Integer, nullable=False, server_default="0"),
    Column("repeated", Boolean, nullable=False, server_default=false()),  # An earlier try may have started work.
    Column("retry_at", Double),
    Column("waits_for", _Id),  # An earlier run, whose call must end first.
    Column("closes_at", Double),  # See CLOSES_AT.
    Column("late_at", Double),  # Null once its trigger's health has been told.
    # Its background work
    Column("ticket", Text),  # The digest of the ticket that a report must bring.
    Column("report_by", Double),  # The end of its time limit. Null once that has passed.
    Column("beat_at", Double),  # Set only while the work sends signs of life: the time of the last.
    CheckConstraint(IN_A_STATE, name="runs_state"),
    UniqueConstraint("trigger_id", "claimed_match", name="runs_once"),
    Index("runs_history", "trigger_name", "space", "id"),
    _partial_index("runs_calling", "replica", "scheduled_for", where="state IN ('queued', 'sent')"),
    _partial_index("runs_ticket", "ticket", where="ticket IS NOT NULL"),
    _partial_index("runs_awaiting", "report_by", where="report_by IS NOT NULL"),
    _partial_index("runs_retrying", "retry_at", where="retry_at IS NOT NULL"),
    _partial_index("runs_late", "late_at", where="late_at IS NOT NULL"),
    _partial_index("runs_beating", "beat_at", where="beat_at IS NOT NULL"),
    sqlite_autoincrement=True,
)
IS_RUNNING = runs.c.outcome == "running"
# Each of these three is written as its partial index is, or the index goes unused.
IS_CALLING = runs.c.state.in_([literal_column("'queued'"), literal_column("'sent'")])
IS_WAITING = runs.c.retry_at.is_not(None)
IS_WORKING = runs.c.report_by.is_not(None) & (runs.c.state == State.WORKING.value)
CLOSES_AT = func.coalesce(runs.c.closes_at, runs.c.scheduled_for + WINDOW_SECONDS)
"""The moment after which a run's next try does not start."""
MATCH = case(
    (~runs.c.manual | runs.c.makes_good.is_not(None), func.coalesce(runs.c.missed_until, runs.c.scheduled_for))
)
"""The match that a run is for. Of a gap it is the last, and a manual run has one only if it makes it good."""


def first_run(table: FromClause) -> ColumnElement[int]:
    """The id of the first run for the same match, in `runs` or an alias of it."""
    return func.coalesce(table.c.makes_good, table.c.id)


def run_in_key(table: FromClause) -> ColumnElement[int | None]:
    """The run's id that goes into an Idempotency-Key. NULL if the key follows from the match alone."""
    return case((~table.c.keyed_by_match, first_run(table)))


FIRST_RUN = first_run(runs)

report_secrets = Table(  # A run has a row from its call until its report, if its worker has secrets.
    "report_secrets",
    metadata,
    Column("run_id", _Id, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True, autoincrement=False),
    Column("sealed", JSON, nullable=False),  # The worker's sealed bindings at the call.
)

trigger_health = Table(  # A trigger has a row while it is failing, or a skip by its receiver is still to be judged.
    "trigger_health",
    metadata,
    Column("trigger_id", _Id, primary_key=True, autoincrement=False),
    Column("failed_run", _Id),  # The run that makes it failing.
    Column("failed_at", Double),  # When its latest failure was known.
    Column("failed_match", BigInteger),  # That run's MATCH.
    Column("failing_since", Double),  # The match of its first failure or, for a manual run, when that was known.
    Column("skipped_since", BigInteger),  # The first skipped match that is still to be judged.
)

replicas = Table(
    "replicas",
    metadata,
    Column("id", Text, primary_key=True),
    Column("beats", BigInteger, nullable=False),
    Column("beat_at", Double, nullable=False),
    Column("zone_rules", Text),  # The version of its time zone rules. Null if it is stopping or has the wrong key.
    Column("key_ids", JSON),  # The ids of its secret keys.
)

answering = Table(  # Workers whose last call got a reply. With a foreign key, a run would wait for a worker's change.
    "answering", metadata, Column("worker_id", _Id, primary_key=True, autoincrement=False)
)

# Alerts

alert_channels = Table(
    "alert_channels",
    metadata,
    Column("key", Text, primary_key=True),  # A slow hash. The URL is a secret.
    Column("space", Text),  # Null for all spaces.
    Column("seen_at", Double, nullable=False),  # When a replica last had it among its options.
    Column("alert_after", Double, nullable=False, server_default="0"),  # How long a failure must last to be told.
    Column("reminded_at", Double, nullable=False, server_default="0"),  # When the wait for its next reminder began.
    Column("tried_at", Double, nullable=False, server_default="0"),  # When its last turn began.
    Column("replica", Text),  # Whose turn it is to send to it.
)

alerts = Table(  # A trigger's latest failure, and what one channel has been told of it. A message carries any number.
    "alerts",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("trigger_id", _Id, nullable=False),
    Column("space", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("cause", Text, nullable=False),
    Column("scheduled_for", BigInteger),  # The match that failed, if one did.
    Column("failed_at", Double, nullable=False),
    Column("streak", Integer, nullable=False, server_default="1"),  # Failures that each began soon after the last.
    Column("ending", Text),  # This and ended_at are null while the failure lasts.
    Column("ended_at", Double),
    Column("failure_due_at", Double),  # From when a failure is to be told. Null if there is none to tell.
    Column("told", Boolean, nullable=False, server_default=false()),  # The last that it heard was of a failure.
    Column("recoveries", Integer, nullable=False, server_default="0"),  # Those that it missed, before this failure.
    Column("incident", Text),  # The key of its incident, in a service that has them.
    UniqueConstraint("trigger_id", "channel", name="alerts_trigger"),
    Index("alerts_failures", "channel", "failure_due_at"),
    Index("alerts_told", "channel", "told", "ended_at"),
    sqlite_autoincrement=True,  # A sender holds ids while it sends, so none may come again.
)

# Access

tokens = Table(
    "tokens",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("spaces", JSON(none_as_null=True)),  # Null for every space.
    Column("created_at", Double, nullable=False),
    UniqueConstraint("name", name="tokens_name"),
    UniqueConstraint("digest", name="tokens_digest"),
)

sessions = Table(
    "sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("principal_id", Text, nullable=False),
    Column("ends_at", Double, nullable=False),
    Index("sessions_principal", "principal_id", "ends_at"),
)

# Joins

triggers = resources.alias("triggers")
workers = resources.alias("workers")
live_triggers = schedules.join(triggers, triggers.c.id == schedules.c.trigger_id)
triggers_with_workers = live_triggers.join(workers, workers.c.id == schedules.c.worker_id)


def is_live(trigger_id: ColumnElement[int]) -> ColumnElement[bool]:
    """Whether a trigger has this id. It is a look-up for each row: for EXISTS, PostgreSQL can read every trigger."""
    return _worker_of(trigger_id).is_not(None)


def service_of_trigger(trigger_id: ColumnElement[int]) -> ColumnElement[str]:
    """A trigger's service, or null if it has been deleted."""
    worker = resources.alias()
    return select(worker.c.service).where(worker.c.id == _worker_of(trigger_id)).scalar_subquery()


def _worker_of(trigger_id: ColumnElement[int]) -> ColumnElement[int]:
    schedule = schedules.alias()
    return (
        select(schedule.c.worker_id)
        .where(schedule.c.trigger_id == trigger_id)
        .correlate_except(schedule)
        .scalar_subquery()
    )
