"""Alembic's entry point. Migrations run inside the caller's transaction, so each upgrade is all or nothing."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
