"""The code of an earlier release, from this repository's history, to test that releases mix."""

import io
import os
import subprocess
import tarfile

from scripts.sandbox import ROOT

FIRST_RELEASE = "44ccf00"


def released_environment(folder, commit=FIRST_RELEASE):
    """Variables under which Python imports that release's `pulumi_takoform` and `cyclic_trigger`."""
    archive = subprocess.run(["git", "archive", commit, "provider", "receiver"], cwd=ROOT, capture_output=True)
    assert archive.returncode == 0, f"This test needs a clone with commit {commit} in it: git fetch --unshallow"
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder / commit, filter="data")
    return {"PYTHONPATH": os.pathsep.join(str(folder / commit / part) for part in ("provider", "receiver"))}
