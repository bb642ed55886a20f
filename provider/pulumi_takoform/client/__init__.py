"""Talk to a Takoform host.

`discovery.discover` takes a `Transport` and returns a `port.Host`, which `v1` or `v2` implements. `embedded` has the
routes that `takoform-cron serve` adds.
"""
