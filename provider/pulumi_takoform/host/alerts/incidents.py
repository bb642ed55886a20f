"""Open and close an incident by its key, in each of apprise's services that has incidents.

Left to itself, apprise makes a key from the title, or uses one for all messages, or opens an incident for a recovery.
"""

from typing import Any, NamedTuple

from pulumi_takoform.host.alerts.messages import Message


class _Dialect(NamedTuple):
    """The attribute in which a plugin keeps an incident's key, and its words for the two actions."""

    key: str = "dedup"
    opening: str = "trigger"
    closing: str = "resolve"


_DIALECTS = {
    "NotifyFireHydrant": _Dialect(),
    "NotifyGoAlert": _Dialect(closing="close"),
    "NotifyILert": _Dialect(),
    "NotifyIncidentIO": _Dialect(),
    "NotifyJira": _Dialect("alias", "new", "close"),
    "NotifyOpsgenie": _Dialect("alias", "new", "close"),
    "NotifyOpsiMate": _Dialect(),
    "NotifyPagerDuty": _Dialect(),
    "NotifyPagerTree": _Dialect("thirdparty", "create"),
    "NotifySIGNL4": _Dialect("external_id"),
    "NotifySplunk": _Dialect("entity_id", "critical", "recovery"),
    "NotifySquadcast": _Dialect(),
}
_ONLY_OPENING = ("NotifySpike", "NotifyXMatters")


def can_open_and_close(service: Any) -> bool:
    return type(service).__name__ in _DIALECTS


def cannot_close(service: Any) -> bool:
    """Whether a service opens incidents that `notify` cannot close. That includes one which a later apprise adds."""
    plugin = type(service).__name__
    if plugin == "NotifyBetterStack":  # It also takes logs.
        return bool(service.mode == "incident")
    return plugin in _ONLY_OPENING or ("dedup" in service.template_args and plugin not in _DIALECTS)


def notify(service: Any, message: Message) -> bool:
    """Open the message's incident if it tells of a failure, and close it otherwise. Returns whether that worked."""
    plugin, opening = type(service).__name__, message.type == "failure"
    dialect = _DIALECTS[plugin]
    setattr(service, dialect.key, message.incident)
    service.action = dialect.opening if opening else dialect.closing
    if plugin == "NotifySIGNL4":
        service.status = None  # One from the URL would win over the action.
    if dialect.key == "alias":
        if not opening:
            return _close_by_alias(service, message)
        service.batch_size = service.default_batch_size  # A request for each responder would count as a duplicate.
    return bool(service.notify(message.body, message.title, message.type, body_format="text"))


def _close_by_alias(service: Any, message: Message) -> bool:
    """Close an alert in Opsgenie or Jira. apprise closes only what this process opened, and else reports success."""
    import requests
    from apprise.plugins import jira, opsgenie

    urls = jira.JIRA_API_LOOKUP if type(service).__name__ == "NotifyJira" else opsgenie.OPSGENIE_API_LOOKUP
    url = f"{urls[service.region_name]}/{message.incident}/close"
    note = {"note": f"{message.title}\n{message.body}"}
    closed, _ = service._fetch(requests.post, url, note, {"identifierType": "alias"})
    return bool(closed)
