"""The wire models. Attributes are the snake_case forms of the API's camelCase fields.

`__init__.pyi` lists the public ones. Each module is loaded when it is first asked for, since defining a model takes
time, and a command or a sandbox needs only a few.
"""

import ast
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

_STUB = __spec__.loader.get_data(str(Path(__file__).with_name("__init__.pyi")))
_MODULE_OF = {alias.name: statement.module for statement in ast.parse(_STUB).body for alias in statement.names}

__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> object:
    if name in _MODULE_OF:
        globals()[name] = getattr(import_module(_MODULE_OF[name]), name)
        return globals()[name]
    if name.isidentifier() and find_spec(f"{__name__}.{name}"):
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__, *(module.rpartition(".")[2] for module in _MODULE_OF.values())})
