# The embedded host and its PostgreSQL. docs/reference/serve.md says how to make the files in secrets/.
name: takoform-cron

services:
  host:
    build:
      context: ../..
      dockerfile: examples/deploy/Dockerfile
    environment:
      TAKOFORM_DATABASE_FILE: /run/secrets/database
      TAKOFORM_TOKEN_FILE: /run/secrets/token
      TAKOFORM_SECRET_KEY_FILE: /run/secrets/secret-key
    secrets: [database, token, secret-key]
    ports:
      - "127.0.0.1:8787:8787" # Plain HTTP. For other machines, add a TLS proxy and TAKOFORM_PUBLIC_URL.
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8787/readyz')"]
      interval: 10s
    stop_grace_period: 630s # Twice the workers' longest timeout_seconds, and 30 s.
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: cron
      POSTGRES_DB: cron
      POSTGRES_PASSWORD_FILE: /run/secrets/postgres-password
    secrets: [postgres-password]
    volumes:
      - data:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=cron]
      interval: 5s
    restart: unless-stopped

volumes:
  data:

secrets:
  database:
    file: secrets/database
  token:
    file: secrets/token
  secret-key:
    file: secrets/secret-key
  postgres-password:
    file: secrets/postgres-password
