"""The routes, by subject. The first line of a handler's docstring is its summary in OpenAPI."""
