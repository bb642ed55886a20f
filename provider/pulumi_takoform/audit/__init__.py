"""Compare a stack's exported state with what the embedded host holds, for `takoform-cron audit`."""
