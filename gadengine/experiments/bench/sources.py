"""The code behind a detector, so that a bench does not resume on the results of other code."""

import ast
import dis
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import gadengine

_LIBRARIES = [Path(ast.__file__).parent, Path(gadengine.__file__).parent]


def is_users_own(path: Path) -> bool:
    installed = {"site-packages", "dist-packages"} & set(path.parts)
    return not installed and not any(map(path.is_relative_to, _LIBRARIES))


def _in_words(value: Any) -> str:
    """The same in another process."""
    unordered = isinstance(value, set | frozenset)
    return re.sub(r" at 0x\w+", "", repr(sorted(map(repr, value)) if unordered else value))


def code_of(thing: Any, seen: dict[Any, Any]) -> Iterator[str]:
    """The files that it comes from, or for what a notebook or script defines, its instructions."""
    if isinstance(thing, type | FunctionType):
        yield f"{thing.__module__}.{thing.__qualname__}"
    if isinstance(thing, type | FunctionType | list | dict):  # these can lead back to themselves
        if id(thing) in seen:
            return
        seen[id(thing)] = thing  # held, or its id could pass to another
    parts: list[Any] = []
    match thing:
        case ModuleType():
            yield thing.__name__
            yield from _imported(thing.__name__, seen)
        case type() | FunctionType() if thing.__module__ != "__main__":
            yield from _imported(thing.__module__ or "", seen)
            parts = [*thing.__bases__] if isinstance(thing, type) else [thing.__code__]
        case type():
            parts = [*thing.__bases__, *(v for n, v in vars(thing).items() if _is_written(n, v))]
        case FunctionType():
            parts = [thing.__code__, thing.__defaults__, thing.__kwdefaults__]
            parts += [cell.cell_contents for cell in thing.__closure__ or ()]
            parts += [thing.__globals__.get(name) for name in _names(thing.__code__, "LOAD_GLOBAL")]
            for name in _names(thing.__code__, "IMPORT_NAME"):
                yield from _own_module(name, seen)
        case CodeType():
            yield _in_words((thing.co_code, thing.co_names))
            parts = [*thing.co_consts]
        case staticmethod() | classmethod() | property():
            parts = [thing.fget if isinstance(thing, property) else thing.__func__]
        case list() | tuple() | dict():
            yield str(len(thing))
            parts = [*(thing.items() if isinstance(thing, dict) else thing)]
        case _:
            yield _in_words(thing)
            parts = [type(thing)]
            if type(thing).__repr__ is object.__repr__:  # which tells nothing of what it holds
                parts.append(getattr(thing, "__dict__", ()))
    for part in parts:
        yield from code_of(part, seen)


def _is_written(name: str, value: Any) -> bool:
    """Python and pickle add attributes of their own to a class, such as its line's number."""
    return isinstance(value, FunctionType) or not name.startswith(("__", "_abc"))


def _names(code: CodeType, operation: str) -> Iterator[str]:
    yield from (own.argval for own in dis.get_instructions(code) if own.opname == operation)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner, operation)


def _imported(name: str, seen: dict[Any, Any]) -> Iterator[str]:
    path = Path(getattr(sys.modules.get(name), "__file__", None) or "")
    if path.suffix == ".py" and path.is_file() and not name.startswith("gadengine"):
        yield from _file(path, seen)
    yield from _own_module(name, seen)


def _own_module(name: str, seen: dict[Any, Any]) -> Iterator[str]:
    """With the whole package around it, whose imports of itself then need no following."""
    if spec := PathFinder.find_spec(name.partition(".")[0]):
        for place in map(Path, spec.submodule_search_locations or [spec.origin or ""]):
            if is_users_own(place):
                for path in sorted(place.rglob("*.py")) if place.is_dir() else [place]:
                    yield from _file(path, seen)


def _file(path: Path, seen: dict[Any, Any]) -> Iterator[str]:
    if path in seen:
        return
    seen[path] = source = path.read_bytes()
    yield repr(source)
    with suppress(SyntaxError, ValueError):  # a draft, or a compiled module
        for node in ast.walk(ast.parse(source)) if is_users_own(path) else ():
            if isinstance(node, ast.Import):
                yield from (text for own in node.names for text in _own_module(own.name, seen))
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield from _own_module(node.module, seen)
