# The embedded host, for PostgreSQL. From the checkout's root:
#   docker build -f examples/deploy/Dockerfile -t takoform-cron .
FROM python:3.11-slim

WORKDIR /opt/takoform
COPY pyproject.toml constraints.txt README.md source/
COPY provider source/provider/
RUN python -m venv venv \
    && venv/bin/pip install --no-cache-dir --constraint source/constraints.txt "./source[google,notify,postgres]"

# This user can write nothing here, so a start with no database fails, and does not fill a file that would be lost.
USER 10001:10001
ENV TAKOFORM_BIND=0.0.0.0
EXPOSE 8787
ENTRYPOINT ["/opt/takoform/venv/bin/takoform-cron"]
CMD ["serve"]
