"""Lists as tables to join with. Each travels as one parameter, so it may be longer than `IN` allows."""

import json
from collections.abc import Mapping, Sequence

from sqlalchemy import JSON, Connection, FromClause, Text, cast, column, func, literal, select, true


def listed(db: Connection, values: Sequence[str]) -> FromClause:
    """A table with the column `value`."""
    given = literal(json.dumps(values))
    if db.dialect.name == "postgresql":
        return func.json_array_elements_text(cast(given, JSON)).table_valued(column("value", Text))
    return func.json_each(given).table_valued(column("value", Text))


def paired(db: Connection, lists: Mapping[str, Sequence[str]]) -> FromClause:
    """A table with the columns `key` and `value`, and a row for each value in each key's list."""
    given, is_postgres = literal(json.dumps(lists)), db.dialect.name == "postgresql"
    keys = func.json_each(cast(given, JSON) if is_postgres else given).table_valued(column("key", Text), "value")
    elements = func.json_array_elements_text if is_postgres else func.json_each
    values = elements(keys.c.value).table_valued(column("value", Text))
    return select(keys.c.key, values.c.value).join_from(keys, values, true()).subquery()
