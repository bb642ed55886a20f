# promtool test rules alerts.test.yml
rule_files: [alerts.yml]
tests:
  - name: A host that is down for 15 minutes, and misses one match
    interval: 1m
    input_series:
      - series: takoform_cron_scheduler_heartbeat_timestamp_seconds{job="takoform-cron", instance="a"}
        values: 0+60x9 stale _x14 1500+60x30
      - series: process_start_time_seconds{job="takoform-cron", instance="a"}
        values: -9000+0x9 stale _x14 1490+0x30
      - series: takoform_cron_runs_total{job="takoform-cron", instance="a", outcome="missed"}
        values: 0+0x9 stale _x14 1+0x30
      - series: takoform_cron_trigger_failing{job="takoform-cron", instance="a", space="prod", trigger="digest"}
        values: _x25 1+0x30
    alert_rule_test:
      - {eval_time: 5m, alertname: CronSchedulerStalled}
      - {eval_time: 5m, alertname: CronTriggerFailing}
      - {eval_time: 5m, alertname: CronRunNotAccepted}
      - eval_time: 12m
        alertname: CronSchedulerStalled
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No replica is firing triggers.}
      - eval_time: 26m
        alertname: CronRunNotAccepted
        exp_alerts:
          - exp_labels: {severity: warning, outcome: missed}
            exp_annotations: {summary: A run ended as missed. See takoform-cron runs.}
      - {eval_time: 50m, alertname: CronRunNotAccepted}
      - eval_time: 50m
        alertname: CronTriggerFailing
        exp_alerts:
          - exp_labels: {severity: critical, space: prod, trigger: digest}
            exp_annotations: {summary: digest in prod is failing. See takoform-cron status.}

  - name: A host that has long been up, with skips, one fault and late calls
    interval: 1m
    input_series:
      - series: takoform_cron_runs_total{outcome="accepted"}
        values: 0+1x20
      - series: takoform_cron_runs_total{outcome="skipped"}
        values: 0+1x20
      - series: takoform_cron_runs_total{outcome="fault"}
        values: 4+0x9 5+0x10
      - series: takoform_cron_lateness_seconds_bucket{le="30.0"}
        values: 0+1x9 9+0x10
      - series: takoform_cron_lateness_seconds_bucket{le="60.0"}
        values: 0+1x20
      - series: takoform_cron_lateness_seconds_bucket{le="+Inf"}
        values: 0+1x20
    alert_rule_test:
      - {eval_time: 9m, alertname: CronRunNotAccepted}
      - {eval_time: 9m, alertname: CronCallsLate}
      - eval_time: 11m
        alertname: CronRunNotAccepted
        exp_alerts:
          - exp_labels: {severity: warning, outcome: fault}
            exp_annotations: {summary: A run ended as fault. See takoform-cron runs.}
      - eval_time: 15m
        alertname: CronCallsLate
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Calls start in the second half of their minute.}
