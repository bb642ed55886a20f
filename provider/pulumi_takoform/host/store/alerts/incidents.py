"""Sort a channel's alerts into incidents, for a service that has them.

An alert gets its incident's key before the first try to send it, so a message that is repeated opens no second one.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from sqlalchemy import ColumnElement, func, select, update

from pulumi_takoform.digests import digest
from pulumi_takoform.host.store.alerts import outbox
from pulumi_takoform.host.store.alerts.outbox import Digest, Subscription, Topic
from pulumi_takoform.host.store.db.schema import alerts, host_identity
from pulumi_takoform.host.store.db.transaction import Transaction

_MOST_OPENED_AT_ONCE = 10
_MOST_IN_A_TURN = 20  # apprise makes about one request a second, and a new failure waits for the turn to end.


def due_digests(tx: Transaction, subscription: Subscription, topic: Topic) -> list[Digest]:
    """Return a message for each incident that is due to be opened, or to be closed."""
    tx.lock_runs()
    due = outbox.is_due(subscription, topic, tx.now())
    if topic is Topic.FAILURES:
        _give_keys(tx, subscription, due)
    groups = defaultdict[str | None, list[int]](list)
    for id_, key in sorted(tx.fetch_many(select(alerts.c.id, alerts.c.incident).where(due))):
        groups[key].append(id_)
    open_alerts = _count_told(tx, subscription) if groups and topic is Topic.ENDINGS else {}
    digests = []
    for key, ids in islice(groups.items(), _MOST_IN_A_TURN):
        if key is None or open_alerts.get(key, 0) > len(ids):  # It has no incident, or others still need it.
            digests.append(Digest(topic, ids, listed=[]))
        else:
            digests.append(outbox.digest_of(tx, subscription, topic, ids)._replace(incident=key))
    return digests


def _give_keys(tx: Transaction, subscription: Subscription, due: ColumnElement[bool]) -> None:
    """Give an incident to each of the due failures that has none.

    The triggers of a large problem share one. If that still leaves too many, they all share one.
    """
    columns = select(alerts.c.id, alerts.c.trigger_id, alerts.c.failed_at)
    new = {row[0]: row[1:] for row in tx.fetch_many(columns.where(due, alerts.c.incident.is_(None)))}
    if not new:
        return
    subjects = dict[str, list[int]]()
    for problem, ids in outbox.problems_of(tx, subscription, Topic.FAILURES, list(new)):
        if len(problem.members) > _MOST_OPENED_AT_ONCE:
            subjects[f"problem {problem.key} in {subscription.space}"] = ids
        else:
            subjects |= {f"trigger {new[id_][0]}": [id_] for id_ in ids}
    if len(subjects) > _MOST_OPENED_AT_ONCE:
        trigger_id, failed_at = new[min(new)]
        subjects = {f"trigger {trigger_id} and others at {failed_at}": list(new)}
    for subject, ids in subjects.items():
        _set_key(tx, ids, subject)


def _set_key(tx: Transaction, ids: Sequence[int], subject: str) -> None:
    """The key depends on the host, so that two hosts can share a service, but not on the channel's URL."""
    key = "takoform-cron-" + digest(f"{tx.scalar(select(host_identity.c.id))} {subject}")[:32]
    tx.execute(update(alerts).where(tx.among(alerts.c.id, ids)).values(incident=key))


def _count_told(tx: Transaction, subscription: Subscription) -> dict[str, int]:
    """Return how many triggers each open incident stands for."""
    counts = select(alerts.c.incident, func.count()).where(alerts.c.channel == subscription.key, alerts.c.told)
    return dict(tx.execute(counts.group_by(alerts.c.incident)).all())
