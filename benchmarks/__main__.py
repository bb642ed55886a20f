"""`make bench`: prints the table in docs/benchmarks.md, and exits 1 if a target is not met."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.audit import audit
from benchmarks.catch_up import catch_up
from benchmarks.check import check
from benchmarks.herd import herd, herds
from benchmarks.hung import hung
from benchmarks.pages import pages
from benchmarks.preview import large_preview, preview
from benchmarks.retries import retries
from benchmarks.slow import one, tls
from benchmarks.soak import soak
from benchmarks.status import status
from benchmarks.stored import history, idle
from benchmarks.tokens import tokens
from benchmarks.up import up
from scripts import tools

USUAL = (tls, one, herd, hung, catch_up, tokens, check, audit, status, preview, up, pages)
LONG = (soak, herds, idle, history, retries, large_preview)
BENCHMARKS = {benchmark.__name__: benchmark for benchmark in (*USUAL, *LONG)}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("--only", action="append", choices=list(BENCHMARKS))
parser.add_argument("--long", action="store_true", help="add those that take long")
parser.add_argument("--rounds", type=int, default=5)
arguments = parser.parse_args()

print("| Work | Measured | Target |\n|---|---|---|", flush=True)
met = True
for name in arguments.only or list(BENCHMARKS)[: None if arguments.long else len(USUAL)]:
    # In the checkout, because the system's temporary folder may be in memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(prefix="bench-", dir=tools.TOOLS) as folder:
        for figure in BENCHMARKS[name](Path(folder), arguments.rounds):
            print(figure, flush=True)
            met &= figure.met
sys.exit(not met)
