"""Alembic's entry point. `Database` supplies the connection, inside a transaction that holds the migration lock."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"],
    version_table=context.config.attributes["version_table"],
    transactional_ddl=True,
)
context.run_migrations()
