"""`takoform-cron list`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from pulumi_takoform.cli.connection import AnySpace, Endpoint, Service, connect
from pulumi_takoform.cli.output import CommandError, Format, FormatOption, print_json, short_time
from pulumi_takoform.cli.pauses import describe_pause
from pulumi_takoform.cli.progress import fetched
from pulumi_takoform.cli.terminal import fitted_rows, wrapped

if TYPE_CHECKING:
    from pulumi_takoform.form.operator_models import ListedTrigger

_HEADINGS = ["NAME", "LAST OUTCOME", "NEXT RUN (UTC)", "SCHEDULE"]


def list_triggers(
    service: Service = None, endpoint: Endpoint = None, space: AnySpace = None, output: FormatOption = Format.TEXT
) -> None:
    """Show each service's triggers, with their last outcomes and next runs."""
    triggers = sorted(_fetch_triggers(endpoint, space, service), key=lambda trigger: (trigger.space, trigger.name))
    if output is Format.JSON:
        print_json([t.model_dump() | {"schedule": _in_words(t)} for t in triggers])
    else:
        print("\n".join(_lines(triggers)) if triggers else "No triggers.")


def _fetch_triggers(endpoint: str | None, space: str | None, service: str | None) -> "list[ListedTrigger]":
    """List the triggers of any v2 host. Only the embedded one knows their services and last outcomes."""
    from pulumi_takoform.client.embedded.operator import OperatorRoutes
    from pulumi_takoform.client.port import Attachment
    from pulumi_takoform.client.v2.host import V2Host
    from pulumi_takoform.form.operator_models import ListedTrigger, TriggerFilter

    host = connect(endpoint)
    if not isinstance(host, V2Host):
        raise CommandError(f"{host.endpoint} speaks Host API {host.api}, which cannot list resources. This needs v2.")
    if host.embedded:
        return fetched(OperatorRoutes(host.transport).triggers(TriggerFilter(space=space, service=service)), "triggers")
    if service:
        raise CommandError(f"--service needs the embedded host. {host.endpoint} does not say where a worker is.")
    return [
        ListedTrigger(name=t.name, space=t.space, uid=t.uid, worker=t.content.worker, cron=t.content.cron, next_run=at)
        for t, at in host.outside_triggers(space)
        if isinstance(t.content, Attachment)
    ]


def _lines(triggers: "Sequence[ListedTrigger]") -> Iterator[str]:
    """Lay out the table, with a line before each service's triggers, and one after a trigger that is paused."""
    in_order = sorted(triggers, key=lambda trigger: (_group_of(trigger), trigger.program_name or trigger.name))
    uses = Counter((t.space, name) for t in triggers for name in {t.name, t.program_name})
    rows = fitted_rows([_HEADINGS, *(_row(t, is_ambiguous=uses[t.space, t.program_name] > 1) for t in in_order)])
    yield next(rows)
    for (space, service), group in groupby(in_order, _group_of):
        yield f"\n{wrapped(f'{service}, in space {space}')}"
        for trigger in group:
            yield next(rows)
            if trigger.paused:
                yield wrapped(f"Paused {describe_pause(trigger.paused)}", indent=4)


def _group_of(trigger: "ListedTrigger") -> tuple[str, str]:
    return trigger.space, trigger.service or f"Worker {trigger.worker}"


def _row(trigger: "ListedTrigger", *, is_ambiguous: bool) -> list[str]:
    name = trigger.program_name or trigger.name
    return [
        f"{name} ({trigger.name})" if is_ambiguous and name != trigger.name else name,
        (trigger.last_outcome or "-") + (" (failing)" if trigger.failing else ""),
        short_time(trigger.next_run)[: len("2027-01-04 12:00")],
        _in_words(trigger),
    ]


def _in_words(trigger: "ListedTrigger") -> str:
    from pulumi_takoform.cron.api import describe_stored

    return describe_stored(trigger.cron, trigger.timezone)
