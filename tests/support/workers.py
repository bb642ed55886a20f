"""The workers on every host under test: {worker: {version: handlers}}. Deployments are `<worker>-live`."""

WORKERS = {
    "good": {"good-v1": ["fetch", "scheduled"]},
    "other": {"other-v1": ["fetch", "scheduled"]},
    "sched-only": {"sched-only-v1": ["scheduled"]},
    "fetch-only": {"fetch-only-v1": ["fetch"]},
    "split": {"split-v1": ["fetch", "scheduled"], "split-v2": ["fetch"]},
    "bare": {},
}
