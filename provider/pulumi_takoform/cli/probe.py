"""`takoform-cron probe`."""

from typing import Annotated

import typer

from pulumi_takoform.cli.output import Format, FormatOption, finish, print_json, print_table


def probe(
    url: Annotated[str, typer.Argument(metavar="URL", help="The service's base URL.")],
    timeout: Annotated[float, typer.Option(min=0.1, max=3600, help="Seconds to wait for each reply.")] = 30,
    output: FormatOption = Format.TEXT,
) -> None:
    """Test a service against the cyclic trigger protocol. This runs its work."""
    from pulumi_takoform.client import probe as prober

    checks = prober.probe(url, timeout)
    ok = all(check.ok for check in checks)
    if output is Format.JSON:
        print_json({"ok": ok, "checks": [vars(check) for check in checks]})
    else:
        print_table(["RESULT", "CHECK", "DETAIL"], [["ok" if c.ok else "FAILED", c.name, c.detail] for c in checks])
    finish(ok=ok)
