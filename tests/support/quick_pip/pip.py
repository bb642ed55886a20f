"""On PYTHONPATH, this stands in front of pip, and remembers what it printed for `pip list`.

Pulumi asks for that list at each command, to look for plugins, and it is a third of the command's time.
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

command = [sys.executable, "-E", "-m", "pip", *sys.argv[1:]]
if sys.argv[1] != "list":
    sys.exit(subprocess.call(command))
kept = Path(os.environ["KEPT_PIP_LISTS"], hashlib.sha256(repr(command).encode()).hexdigest())
if not kept.exists():
    new = kept.with_suffix(f".{os.getpid()}")
    new.write_bytes(subprocess.check_output(command))
    new.rename(kept)
sys.stdout.buffer.write(kept.read_bytes())
