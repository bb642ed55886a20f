# For a scrape job called takoform-cron, which sends the host's token as a bearer token.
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
      - alert: CronRunNotAccepted
        expr: sum by (outcome) (increase(takoform_cron_runs_total{outcome!="accepted"}[15m])) > 0
        labels: {severity: warning}
        annotations: {summary: "A run ended as {{ $labels.outcome }}. See takoform-cron status."}
      - alert: CronCallsLate
        expr: histogram_quantile(0.99, sum by (le) (increase(takoform_cron_lateness_seconds_bucket[1h]))) > 30
        labels: {severity: warning}
        annotations: {summary: "Calls start in the second half of their minute."}
