"""The least that a dynamic provider of triggers can do: keep the documented fields, and make one request a change.

It checks nothing, asks the host nothing in a preview, and is told each worker's uid. Its process gets the settings that
this package gives its own.
"""

import functools
import json
import os
import uuid
from typing import TYPE_CHECKING, Any

from pulumi import dynamic

if TYPE_CHECKING:
    import httpx

Props = dict[str, Any]
_RESOURCES = "/apis/forms.takoform.com/v2/resources"
_FORM = "https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/"


@functools.cache
def _client() -> "httpx.Client":
    import httpx

    headers = {"Authorization": f"Bearer {os.environ['TAKOFORM_TOKEN']}"}
    return httpx.Client(base_url=os.environ["TAKOFORM_ENDPOINT"], headers=headers, trust_env=False, verify=False)


def _change(method: str, path: str, body: Props | None = None, **headers: str) -> Any:
    headers["Idempotency-Key"] = str(uuid.uuid4())
    return _client().request(method, path, json=body, headers=headers).raise_for_status().json()


class Provider(dynamic.ResourceProvider):
    serialize_as_secret_always = False

    def configure(self, req: dynamic.ConfigureRequest) -> None:
        from pulumi_takoform.tuning import tune_own_process

        tune_own_process()

    def check(self, _olds: Props, news: Props) -> dynamic.CheckResult:
        added = {"endpoint": os.environ["TAKOFORM_ENDPOINT"], "gate": "verified", "schedule": "At 00:00 UTC every day"}
        return dynamic.CheckResult(news | added | {"space": "default"}, [])

    def create(self, props: Props) -> dynamic.CreateResult:
        worker_uid = json.loads(os.environ["WORKER_UIDS"])[props["worker"]]
        spec = {"worker": {"resourceUid": worker_uid}, "cron": props["cron"]}
        made = _change("POST", _RESOURCES, {"form": _FORM, "space": "default", "name": props["name"], "spec": spec})
        return dynamic.CreateResult(made["resourceUid"], props | {"uid": made["resourceUid"], "generation": 1})

    def read(self, id_: str, props: Props) -> dynamic.ReadResult:
        live = _client().get(f"{_RESOURCES}/{id_}").raise_for_status().json()
        return dynamic.ReadResult(id_, props | {"cron": live["spec"]["cron"]})

    def delete(self, _id: str, _props: Props) -> None:
        _change("DELETE", f"{_RESOURCES}/{_id}", **{"Takoform-Expected-Generation": "1"})


class WorkerCronTrigger(dynamic.Resource, module="takoform", name="WorkerCronTrigger"):
    def __init__(self, name: str, *, worker: str, cron: str) -> None:
        props = {"name": f"{name}-0123456789", "worker": worker, "cron": cron, "uid": None, "generation": None}
        super().__init__(Provider(), name, props)
