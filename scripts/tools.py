"""Find the programs that the demo, the tests and the benchmarks run, or install them from conda-forge into .tools/."""

import asyncio
import os
import shutil
import sys
from pathlib import Path

TOOLS = Path(__file__).resolve().parent.parent / ".tools"

# tool: (a program that shows it is there, its packages)
KNOWN = {
    "pulumi": ("pulumi", ["pulumi-core==3.125.0", "pulumi-sdk-python==3.125.0"]),
    "postgresql": ("initdb", ["postgresql>=15"]),
    "actionlint": ("actionlint", ["actionlint"]),
    "nginx": ("nginx", ["nginx"]),
}


def find(tool: str) -> Path | None:
    program, _ = KNOWN[tool]
    found = shutil.which(program) or shutil.which(program, path=TOOLS / tool / "bin")
    return Path(found) if found else None


def require(tool: str) -> Path:
    found = find(tool)
    if found is None:
        raise SystemExit(f"{tool} is missing. Run: .venv/bin/python scripts/tools.py {tool}")
    return found


async def install(tool: str) -> None:
    import rattler

    print(f"Installing {tool} from conda-forge into .tools/{tool}", flush=True)
    cache = TOOLS / "cache"
    records = await rattler.solve(
        ["conda-forge"],
        KNOWN[tool][1],
        gateway=rattler.Gateway(cache_dir=cache),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    if tool == "pulumi":  # The solve also brings a Python, which must not shadow the project's.
        records = [record for record in records if record.name.normalized.startswith("pulumi")]
    await rattler.install(records, TOOLS / tool, cache_dir=cache / "packages", show_progress=False)


async def install_again(tool: str, prefix: Path) -> None:
    """The installed packages, from the cache, in another place. A copy would not do: the programs know their path."""
    import rattler

    records = [rattler.PrefixRecord.from_path(path) for path in (TOOLS / tool / "conda-meta").glob("*.json")]
    await rattler.install(records, prefix, cache_dir=TOOLS / "cache" / "packages", show_progress=False)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        if find(name) is None:
            asyncio.run(install(name))
    os._exit(0)  # One of rattler's threads can still be in Python, and crashes if the interpreter shuts down under it.
