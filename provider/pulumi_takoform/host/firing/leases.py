"""Tell a dead replica from one that only could not reach the database."""

from collections.abc import Mapping

HEARTBEAT_SECONDS = 2.0
LEASE_SECONDS = 12.0
_LONGEST_GAP_SECONDS = 3 * HEARTBEAT_SECONDS


class LeaseWatch:
    """Finds the replicas whose heartbeat count has stood still for a whole lease, all of which this one has watched.

    No wall clock is involved, so one that steps kills nobody. After an outage every replica gets a whole new lease.
    """

    def __init__(self) -> None:
        self._seen: dict[str, tuple[int, float]] = {}
        self._looked_at = 0.0

    def forget(self) -> None:
        self._seen = {}

    def silent(self, beats: Mapping[str, int], monotonic: float) -> dict[str, int]:
        """Take in the others' heartbeat counts, and return those that have stood still for too long."""
        before = self._seen if monotonic - self._looked_at <= _LONGEST_GAP_SECONDS else {}
        self._looked_at = monotonic
        self._seen = {
            replica: before[replica] if replica in before and before[replica][0] == count else (count, monotonic)
            for replica, count in beats.items()
        }
        return {replica: count for replica, (count, since) in self._seen.items() if monotonic - since >= LEASE_SECONDS}
