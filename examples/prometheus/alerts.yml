# For a scrape job called takoform-cron, which sends a `read` token for every space as a bearer token.
groups:
  - name: takoform-cron
    rules:
      - alert: CronSchedulerStalled
        expr: >-
          time() - max(takoform_cron_scheduler_heartbeat_timestamp_seconds) > 60
          or absent(takoform_cron_scheduler_heartbeat_timestamp_seconds)
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "No replica is firing triggers."}
      - alert: CronTriggerFailing
        expr: max by (space, trigger) (takoform_cron_trigger_failing) > 0
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.trigger }} in {{ $labels.space }} is failing. See takoform-cron status."}
      # For a failure that the next run has already cleared. A host counts an outage's misses before it is first
      # scraped, which increase() cannot see, so all the counts of a young process are new.
      - alert: CronRunNotAccepted
        expr: >-
          sum by (outcome) (
            (takoform_cron_runs_total{outcome!~"accepted|skipped"} and on (job, instance) time() - process_start_time_seconds < 900)
            or increase(takoform_cron_runs_total{outcome!~"accepted|skipped"}[15m])
          ) > 0
        labels: {severity: warning}
        annotations: {summary: "A run ended as {{ $labels.outcome }}. See takoform-cron runs."}
      - alert: CronCallsLate
        expr: histogram_quantile(0.99, sum by (le) (increase(takoform_cron_lateness_seconds_bucket[1h]))) > 30
        labels: {severity: warning}
        annotations: {summary: "Calls start in the second half of their minute."}
