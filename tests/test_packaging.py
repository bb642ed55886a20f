import subprocess
import sys
import zipfile

import pytest

from scripts.sandbox import ROOT
from scripts.schemas import schemas


def test_the_schemas_are_current():
    assert {path.name: path.read_text() for path in (ROOT / "schema").iterdir()} == schemas(), "run `make schema`"


@pytest.mark.parametrize(
    ("project", "package"), [(".", "provider/pulumi_takoform"), ("receiver", "receiver/cyclic_trigger")]
)
@pytest.mark.slow
def test_a_wheel_has_every_file_of_its_package(tmp_path, project, package):
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT / project], check=True
    )
    source = ROOT / package
    wanted = {
        str(path.relative_to(source.parent))
        for pattern in ("*.py", "*.json", "py.typed", "templates/*", "static/*")
        for path in source.rglob(pattern)
    }
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info" not in name} == wanted


def test_the_receiver_needs_only_the_standard_library():
    subprocess.run([sys.executable, "-S", "-B", "-c", "import cyclic_trigger"], cwd=ROOT / "receiver", check=True)
