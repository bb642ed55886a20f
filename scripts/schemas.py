"""Write schema/ from the models. A test fails when the two differ."""

import json

from pulumi_takoform.form.specs import (
    CalendarSpec,
    EndpointSpec,
    StandardTriggerSpec,
    TriggerSpec,
    WorkerSpec,
    ZonedSpec,
)
from pulumi_takoform.plan.report import Report
from pulumi_takoform.provisioning.kinds.endpoint import EndpointInputs
from pulumi_takoform.provisioning.kinds.timezone_schedule import TimezoneScheduleInputs
from pulumi_takoform.provisioning.kinds.trigger import TriggerInputs
from pulumi_takoform.provisioning.kinds.worker import WorkerInputs
from scripts.sandbox import ROOT

MODELS = {
    "worker-cron-trigger.spec": TriggerSpec,
    "worker-cron-trigger-standard.spec": StandardTriggerSpec,
    "timezone-schedule.spec": ZonedSpec,
    "timezone-schedule-calendar.spec": CalendarSpec,
    "http-worker.spec": WorkerSpec,
    "http-endpoint.spec": EndpointSpec,
    "worker-cron-trigger.inputs": TriggerInputs,
    "timezone-schedule.inputs": TimezoneScheduleInputs,
    "http-worker.inputs": WorkerInputs,
    "http-endpoint.inputs": EndpointInputs,
    "check-report": Report,
}


def schemas() -> dict[str, str]:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{name}.json": json.dumps(dialect | model.model_json_schema(), indent=2) + "\n"
        for name, model in MODELS.items()
    }


if __name__ == "__main__":
    for name, text in schemas().items():
        (ROOT / "schema" / name).write_text(text)
