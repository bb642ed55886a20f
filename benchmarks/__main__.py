"""`make bench`: prints the table in docs/benchmarks.md, and exits 1 if a target is not met."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.check import check
from benchmarks.herd import herd
from benchmarks.pages import pages
from benchmarks.preview import preview
from benchmarks.stored import history, idle
from scripts import tools

BENCHMARKS = {benchmark.__name__: benchmark for benchmark in (herd, preview, idle, history, check, pages)}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("--only", action="append", choices=list(BENCHMARKS))
parser.add_argument("--rounds", type=int, default=5)
arguments = parser.parse_args()

print("| Work | Measured | Target |\n|---|---|---|", flush=True)
met = True
for name in arguments.only or BENCHMARKS:
    # In the checkout, because the system's temporary folder may be in memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(prefix="bench-", dir=tools.TOOLS) as folder:
        for figure in BENCHMARKS[name](Path(folder), arguments.rounds):
            print(figure, flush=True)
            met &= figure.met
sys.exit(not met)
