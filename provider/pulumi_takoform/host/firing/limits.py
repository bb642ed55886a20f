"""How many calls may be in flight, from the number of files that the process may have open."""

import sys
from contextlib import suppress
from dataclasses import dataclass

_MOST_CALLS = 10_000
_MOST_FILES = 65_536


@dataclass(frozen=True)
class Limits:
    per_worker: int
    open_files: int = _MOST_FILES

    @property
    def _files_for_calls(self) -> int:
        """Three quarters of the files. The rest are for the API's clients, the database and alerts."""
        return max(self.open_files - max(self.open_files // 4, 64), 16)

    @property
    def spare_sockets(self) -> int:
        """The files for trying further addresses of a name while the first is slow to connect."""
        return self._files_for_calls // 8

    @property
    def connections(self) -> int:
        """The most connections, in use or idle."""
        return self._files_for_calls - self.spare_sockets

    @property
    def calls(self) -> int:
        """The most calls in flight. It leaves connections for what is no call, such as a fetch of a token."""
        return min(self.connections - self.spare_sockets, _MOST_CALLS)


def raise_open_files() -> int:
    """Raise the soft limit, which is often 1,024, as far as is allowed and of use. Returns the limit."""
    if sys.platform == "win32":
        return _MOST_FILES
    import resource

    soft, hard = (_MOST_FILES if n == resource.RLIM_INFINITY else n for n in resource.getrlimit(resource.RLIMIT_NOFILE))
    with suppress(ValueError, OSError):
        if soft < (wanted := min(hard, _MOST_FILES)):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
            soft = wanted
    return min(soft, _MOST_FILES)
