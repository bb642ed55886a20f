"""`takoform-cron probe`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pulumi_takoform.cli.output import CommandError, Format, FormatOption, finish, print_json, print_table

if TYPE_CHECKING:
    from pulumi_takoform.form.call_settings import CallSettings


def probe(
    url: Annotated[str, typer.Argument(metavar="URL", help="The service's base URL.")],
    timeout: Annotated[float, typer.Option(min=0.1, max=3600, help="Seconds to wait for each reply.")] = 30,
    token_file: Annotated[Path | None, typer.Option(help="A file with the worker's token.")] = None,
    headers_file: Annotated[Path | None, typer.Option(help="A file of headers, as lines of Name: value.")] = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Test a service against the cyclic trigger protocol. This runs its work."""
    from pulumi_takoform.client import probe as prober

    checks = prober.probe(url, timeout, _read_secrets(token_file, headers_file))
    ok = all(check.ok for check in checks)
    if output is Format.JSON:
        print_json({"ok": ok, "checks": [vars(check) for check in checks]})
    else:
        print_table(["RESULT", "CHECK", "DETAIL"], [["ok" if c.ok else "FAILED", c.name, c.detail] for c in checks])
    finish(ok=ok)


def _read_secrets(token_file: Path | None, headers_file: Path | None) -> "CallSettings":
    from pulumi_takoform.form.call_settings import CallSettings

    lines = [line.partition(":") for line in _read("--headers-file", headers_file).splitlines() if line.strip()]
    headers = {name: value for name, colon, value in lines if colon}
    if len(headers) < len(lines) or (headers_file and not headers):
        raise CommandError("--headers-file must have lines of Name: value, with each name once.")
    token = _read("--token-file", token_file) if token_file else None
    try:
        return CallSettings.checked({"token": token, "headers": headers})
    except ValueError as error:
        raise CommandError(str(error)) from None


def _read(option: str, file: Path | None) -> str:
    """Read an option's file. No error quotes its name, because a user may have passed the secret itself."""
    try:
        return file.read_text(encoding="utf-8-sig") if file else ""
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "It is not UTF-8"
        raise CommandError(f"Cannot read the file of {option}: {cause}.") from None
