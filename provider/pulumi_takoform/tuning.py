"""Settings for a process that is this package's own: the command line's, the host's or the provider's.

Nothing here may run in a user's program, which under the Automation API is someone's server.
"""

import atexit
import gc
import sys


def tune_own_process() -> None:
    # At Python's own threshold, the collector takes a quarter of a short command's time, on the modules that it
    # imports, and a sixth of a busy host's, on the calls in flight.
    gc.set_threshold(100_000)
    # As it exits, Python collects several times over. That can take a tenth of a second, and Pulumi waits for it.
    atexit.register(gc.freeze)
    # Wherever click is installed, httpx loads a command line of its own, with rich and pygments. It works without.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
