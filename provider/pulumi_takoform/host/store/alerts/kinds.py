"""The changes of a trigger's state that an alert can tell of."""

from enum import StrEnum


class AlertKind(StrEnum):
    FAILING = "failing"
    FLAPPING = "flapping"
    RECOVERED = "recovered"
    DELETED = "deleted"
    CLEARED = "cleared"
    """It is live and no longer failing, but no run has succeeded."""


FAILURES = (AlertKind.FAILING, AlertKind.FLAPPING)
"""The other kinds are endings."""
