"""Open and close an incident by its key, in each of apprise's services that has incidents.

Left to itself, apprise makes a key from the title, or uses one for all messages, or opens an incident for a recovery.
"""

from typing import Any, NamedTuple

from pulumi_takoform.host.alerts import plugins
from pulumi_takoform.host.alerts.messages import Message


class _Dialect(NamedTuple):
    """The argument by which a plugin takes an incident's key, and its words for the two actions."""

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
_ALERTS_APIS = {
    ("NotifyJira", "us"): "https://api.atlassian.com/jsm/ops/integration/v2/alerts",
    ("NotifyJira", "eu"): "https://api.atlassian.com/jsm/ops/integration/v2/alerts",
    ("NotifyOpsgenie", "us"): "https://api.opsgenie.com/v2/alerts",
    ("NotifyOpsgenie", "eu"): "https://api.eu.opsgenie.com/v2/alerts",
}


def can_open_and_close(plugin_name: str) -> bool:
    return plugin_name in _DIALECTS


def cannot_close(plugin: Any) -> bool:
    """Whether a service opens incidents that `send` cannot close. That includes one which a later apprise adds."""
    name = type(plugin).__name__
    if name == "NotifyBetterStack":  # It also takes logs.
        return bool(plugin.mode == "incident")
    return name in _ONLY_OPENING or ("dedup" in plugin.template_args and name not in _DIALECTS)


def send(plugin_name: str, arguments: plugins.Arguments, message: Message) -> str | None:
    """Open the message's incident if it tells of a failure, and close it otherwise. Returns what went wrong."""
    dialect, opening = _DIALECTS[plugin_name], message.type == "failure"
    ours: plugins.Arguments = {dialect.key: message.incident, "action": dialect.opening if opening else dialect.closing}
    if plugin_name == "NotifySIGNL4":
        ours["status"] = None  # One from the URL would win over the action.
    if dialect.key == "alias":
        if not opening:
            return _close_by_alias(plugin_name, arguments, message)
        ours["batch"] = True  # A request for each responder would count as a duplicate.
    return plugins.send(arguments | ours, message)


def _close_by_alias(plugin_name: str, arguments: plugins.Arguments, message: Message) -> str | None:
    """Close an alert in Opsgenie or Jira. apprise closes only what one plugin opened, and else reports success."""
    import requests

    alerts_api = _ALERTS_APIS[plugin_name, arguments.get("region_name", "us").lower()]
    try:
        reply = requests.post(
            f"{alerts_api}/{message.incident}/close",
            params={"identifierType": "alias"},
            headers={"Authorization": f"GenieKey {arguments['apikey']}"},
            json={"note": f"{message.title}\n{message.body}"},
            timeout=plugins.REPLY_SECONDS,
            allow_redirects=False,
            verify=arguments["verify"],
        )
    except requests.RequestException:
        return plugins.NO_REPLY
    return None if 200 <= reply.status_code < 300 else plugins.describe_status(reply.status_code)
