"""A connection to SQLite that runs a statement which is used again and again without SQLAlchemy's work on each call.

That work takes several times as long as SQLite's own. So a statement object that keeps coming is compiled, and
from then on its values go straight to the driver. Keep a hot statement in a constant, with `bindparam` for its values.
"""

import itertools
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from sqlalchemy import BindParameter, Connection, Delete, Dialect, Engine, Insert, Select, TupleType, Update
from sqlalchemy.engine.result import IteratorResult, SimpleResultMetaData
from sqlalchemy.exc import DBAPIError

Values = Mapping[str, Any]
Convert = Callable[[Any], Any]
Statement = Select[*tuple[Any, ...]] | Insert | Update | Delete

# `IN` has other SQL for each length of its list. So many are kept for one statement.
_MOST_TEXTS = 32
# Compiling costs as much as many calls, so what one request builds and runs a few times is not worth it.
_CALLS_BEFORE = 8
# A longer result is read as it is asked for.
_FIRST_ROWS = 64


class _Result(IteratorResult[*tuple[Any, ...]]):
    rowcount = -1


class _Parameter(NamedTuple):
    name: str
    is_list: bool
    convert: Convert | None


class _Prepared:
    """One statement, for calls that give values of these names."""

    def __init__(self, statement: Statement, names: Sequence[str], dialect: Dialect) -> None:
        # Of a copy, or the statement could never leave the weak dictionary that holds this.
        self._compiled = compiled = statement.execution_options().compile(dialect=dialect, column_keys=list(names))
        binds: dict[str, BindParameter[Any]] = {name: compiled.binds[name] for name in compiled.positiontup or ()}
        self._constants = {name: bind.value for name, bind in binds.items() if not bind.required}
        self._parameters = [
            _Parameter(name, binds[name].expanding, binds[name].type.dialect_impl(dialect).bind_processor(dialect))
            for name in compiled.positiontup or ()
        ]
        self._texts: dict[tuple[int, ...], str] = {}
        columns = statement.selected_columns if isinstance(statement, Select) else ()
        converters = [column.type.dialect_impl(dialect).result_processor(dialect, None) for column in columns]
        self._converters = [(at, convert) for at, convert in enumerate(converters) if convert]
        self._width = len(converters)
        self._columns: SimpleResultMetaData | None = None
        self.is_plain = (
            not (compiled.effective_returning or compiled.literal_execute_params or compiled.prefetch)
            and all(name in names or name in self._constants for name in binds)
            and not any(bind.callable or isinstance(bind.type, TupleType) for bind in binds.values())
        )

    def run(self, driver: sqlite3.Connection, rows: Sequence[Values]) -> _Result:
        text, values = self._bind(rows[0])
        try:
            if len(rows) > 1:
                cursor = driver.executemany(text, [values, *(self._bind(row)[1] for row in rows[1:])])
            else:
                cursor = driver.execute(text, values)
            first = cursor.fetchmany(_FIRST_ROWS)
        except sqlite3.Error as error:
            raise DBAPIError.instance(text, None, error, sqlite3.Error, hide_parameters=True) from error
        if self._columns is None:
            names = [column[0] for column in cursor.description or ()]
            assert len(names) == self._width, "each column has a type"
            self._columns = SimpleResultMetaData(names)
        found: Iterable[Any] = first if len(first) < _FIRST_ROWS else itertools.chain(first, cursor)
        result = _Result(self._columns, map(self._convert, found) if self._converters else iter(found))
        result.rowcount = cursor.rowcount
        return result

    def _bind(self, given: Values) -> tuple[str, list[Any]]:
        known, values, lengths = {**self._constants, **given}, list[Any](), list[int]()
        for name, is_list, convert in self._parameters:
            if is_list:
                values += map(convert, known[name]) if convert else known[name]
                lengths.append(len(known[name]))
            else:
                values.append(convert(known[name]) if convert else known[name])
        if (text := self._texts.get(tuple(lengths))) is None:
            text = self._compiled.construct_expanded_state(given).statement
            if len(self._texts) < _MOST_TEXTS:
                self._texts[tuple(lengths)] = text
        return text, values

    def _convert(self, row: tuple[Any, ...]) -> tuple[Any, ...]:
        values = list(row)
        for at, convert in self._converters:
            values[at] = convert(values[at])
        return tuple(values)


@dataclass
class _Use:
    calls: int = 0
    prepared: dict[tuple[str, ...], _Prepared] = field(default_factory=dict)


# The statements that have been run, for as long as someone keeps them.
_USES = WeakKeyDictionary[Statement, _Use]()


class PreparingConnection(Connection):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        driver = self.connection.driver_connection
        assert isinstance(driver, sqlite3.Connection)
        self.driver = driver
        # Or SQLAlchemy would take itself to be outside a transaction, and end ours after an error.
        self.begin()

    def execute(self, statement: Any, parameters: Any = None, **options: Any) -> Any:
        rows = parameters if isinstance(parameters, list | tuple) else [parameters or {}]
        if rows and not any(options.values()) and (prepared := self._prepared(statement, tuple(rows[0]))):
            return prepared.run(self.driver, rows)
        return super().execute(statement, parameters, **options)

    def scalar(self, statement: Any, parameters: Any = None, **options: Any) -> Any:
        return self.execute(statement, parameters, **options).scalar()

    def command(self, text: str) -> None:
        """SQL that takes no values and gives no rows, such as `BEGIN`."""
        try:
            self.driver.execute(text)
        except sqlite3.Error as error:
            raise DBAPIError.instance(text, None, error, sqlite3.Error) from error

    def _prepared(self, statement: object, names: tuple[str, ...]) -> _Prepared | None:
        if not isinstance(statement, Select | Insert | Update | Delete):
            return None
        use = _USES.get(statement) or _USES.setdefault(statement, _Use())
        use.calls += 1
        if use.calls <= _CALLS_BEFORE:
            return None
        if (prepared := use.prepared.get(names)) is None:
            prepared = use.prepared[names] = _Prepared(statement, names, self.dialect)
        return prepared if prepared.is_plain else None
