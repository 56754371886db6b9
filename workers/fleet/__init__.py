"""Workers on other machines, reached through Celery. Needs the extra `fleet`."""
