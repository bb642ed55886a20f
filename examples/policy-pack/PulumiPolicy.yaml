description: A team's own rules for its cron triggers
runtime:
  name: python
  options:
    virtualenv: venv
