"""The states of a run, and what its row looks like in each. docs/development.md draws the moves between them."""

from enum import StrEnum


class State(StrEnum):
    QUEUED = "queued"
    """A call is to be made: by its `replica` or, if it has none, by any."""
    SENT = "sent"
    """Its `replica` has stored that it is about to send the call."""
    WAITING = "waiting"
    """No replica has it, and its next try is due at `retry_at`."""
    WORKING = "working"
    """The service works in the background, and is to report by `report_by`."""
    SILENT = "silent"
    """That work has fallen silent or outlasted its time limit. The run has failed, unless the service speaks again."""
    ENDED = "ended"


_RUNNING = "outcome = 'running' AND finished_at IS NULL"
_NO_WORK = "report_by IS NULL AND beat_at IS NULL"
_SHAPES = {
    State.QUEUED: f"{_RUNNING} AND {_NO_WORK} AND retry_at IS NULL",
    State.SENT: f"{_RUNNING} AND {_NO_WORK} AND retry_at IS NULL AND replica IS NOT NULL AND started_at IS NOT NULL",
    State.WAITING: f"{_RUNNING} AND {_NO_WORK} AND retry_at IS NOT NULL AND replica IS NULL",
    State.WORKING: f"{_RUNNING} AND retry_at IS NULL AND ticket IS NOT NULL AND report_by IS NOT NULL",
    State.SILENT: "outcome = 'failed' AND finished_at IS NOT NULL AND retry_at IS NULL AND ticket IS NOT NULL",
    State.ENDED: f"outcome <> 'running' AND finished_at IS NOT NULL AND {_NO_WORK} AND retry_at IS NULL",
}
IN_A_STATE = " OR ".join(f"(state = '{state}' AND {shape})" for state, shape in _SHAPES.items())
"""The SQL of the constraint that refuses any other row."""
