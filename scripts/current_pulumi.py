"""Build the Pulumi CLI that scripts/pulumi-current/go.mod pins, into .tools/pulumi-current/bin. It needs Go."""

import shutil
import subprocess
from pathlib import Path

from scripts import tools

MODULE = Path(__file__).with_name("pulumi-current")
BIN = tools.TOOLS / "pulumi-current" / "bin"
_SDK = "github.com/pulumi/pulumi/sdk/v3"
_SCRIPTS = ("python/dist/pulumi-resource-pulumi-python", "python/cmd/pulumi-language-python-exec")


def go(*arguments: object) -> str:
    return subprocess.check_output(["go", *map(str, arguments)], cwd=MODULE, text=True).strip()


def build() -> None:
    if shutil.which("go") is None:
        raise SystemExit("This target builds the Pulumi CLI, which needs Go. `make test` and `make demo` do not.")
    version = go("list", "-m", "-f", "{{.Version}}", _SDK)
    print(f"Building Pulumi {version} into {BIN}. The first build takes some minutes.", flush=True)
    go("build", "-o", f"{BIN}/", "-ldflags", f"-X {_SDK}/go/common/version.Version={version}", "tool")
    sdk = Path(go("list", "-m", "-f", "{{.Dir}}", _SDK))
    # The language host's Go module has no releases, so it comes from the Pulumi that `make test` uses.
    language_host = tools.require("pulumi").resolve().with_name("pulumi-language-python")
    for program in (language_host, *(sdk / script for script in _SCRIPTS)):
        shutil.copyfile(program, BIN / program.name)
        (BIN / program.name).chmod(0o755)


if __name__ == "__main__":
    build()
