"""Digests of code, from its syntax tree, so that a result does not outlive a bug fix.

Comments, docstrings, layout and imports that only serve type checks play no part.
"""

import ast
import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, NamedTuple

from lexicortex.storage.bundle import PACKAGE

# Settings reach a job as values, and the others hold nothing that a result depends on.
WITHOUT_EFFECT = {"settings", "errors", "hardware.needs", "jobs.job"}
WITHOUT_EFFECT |= {f"storage.{name}" for name in ("atomic", "bundle", "code", "digests", "records")}
NO_RESULT = {"label", "heading"}
NO_RESULT |= {"needs", "threads", "most_threads", "group", "priority", "is_local", "batch"}
"""The members of a class that say only what it is called, and how it is scheduled."""


class Code(NamedTuple):
    digest: str
    imports: frozenset[str]


@cache
def code_digest(*sources: str | type) -> str:
    """Of modules of this package and all that they import, however they do and however indirectly.

    A class counts by itself, with the parts of its module that it names or that bind no name.
    """
    found = [_class(s.__module__, s.__name__) for s in sources if isinstance(s, type)]
    waiting = [s for s in sources if isinstance(s, str)] + [m for own in found for m in own.imports]
    seen: set[str] = set()
    while waiting:
        if (name := waiting.pop()) not in seen and _source(name):
            seen.add(name)
            # Importing a module runs its packages too, but calls none of their functions.
            parents = (name.rsplit(".", depth)[0] for depth in range(1, name.count(".") + 1))
            for own in (_module(name), *(_module(parent, functions=False) for parent in parents)):
                found.append(own)
                waiting += own.imports
    return _hash(sorted({own.digest for own in found}))[:16]


@cache
def _source(module: str) -> Path | None:
    package, *parts = module.split(".")
    if package != PACKAGE.name or {".".join(parts[:1]), ".".join(parts[:2])} & WITHOUT_EFFECT:
        return None
    path = PACKAGE.joinpath(*parts)
    return next(filter(Path.is_file, [path / "__init__.py", Path(f"{path}.py")]), None)


@cache
def _statements(module: str) -> list[ast.stmt]:
    return ast.parse(path.read_bytes()).body if (path := _source(module)) else []


@cache
def _module(module: str, *, functions: bool = True) -> Code:
    kept = [own for own in _statements(module) if functions or not isinstance(own, ast.FunctionDef)]
    return _read(module, kept)


@cache
def _class(module: str, name: str) -> Code:
    parts = [part for statement in _statements(module) for part in _by_name(statement)]
    names, kept = {name}, list[ast.stmt]()
    while more := [own for bound, own in parts if (bound & names or not bound) and own not in kept]:
        kept += more
        names |= {node.id for own in more for node in ast.walk(own) if isinstance(node, ast.Name)}
    return _read(module, kept)


def _by_name(statement: ast.stmt) -> Iterator[tuple[set[str], ast.stmt]]:
    """A statement of a module, cut so that each part binds as few names as it can."""
    match statement:
        case ast.Import(names) | ast.ImportFrom(names=names):
            for alias in names:
                yield _bound(alias), statement.__replace__(names=[alias])
        case ast.ClassDef(name, body=body):
            kept = [own for own in body if not NO_RESULT.issuperset(_bound(own) or [name])]
            yield {name}, statement.__replace__(body=kept)
        case _:
            yield _bound(statement), statement


def _bound(node: ast.AST) -> set[str]:
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()):
            return {name}
        case ast.alias(name, other):
            return {other or name.partition(".")[0]}
    return {name for child in ast.iter_child_nodes(node) for name in _bound(child)}


def _read(module: str, statements: list[ast.stmt]) -> Code:
    is_package = (path := _source(module)) and path.name == "__init__.py"
    package = module if is_package else module.rpartition(".")[0]
    tokens, imports, waiting = [], set(), list[Any]([statements])
    while waiting:
        if type(node := waiting.pop()) is list:
            waiting += (kept := [own for own in node if not _is_idle(own)])
            tokens.append(str(len(kept)))
        elif isinstance(node, ast.AST):
            waiting += [getattr(node, field) for field in node._fields]
            tokens.append(type(node).__name__)
            if isinstance(node, ast.Import):
                imports |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                base = resolve_name("." * node.level + (node.module or ""), package)
                imports |= {base, *(f"{base}.{alias.name}" for alias in node.names)}
        else:
            tokens.append(repr(node))
            # As given to importlib or to a registry.
            if type(node) is str and (named := re.fullmatch(r"(\w+(\.\w+)+)(:\w+)?", node)):
                imports.add(named[1])
    return Code(_hash(tokens), frozenset(imports))


def _is_idle(node: object) -> bool:
    match node:
        case ast.Expr(ast.Constant()) | ast.Pass() | ast.If(ast.Name("TYPE_CHECKING"), _, []):
            return True
    return False


def _hash(tokens: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(tokens).encode()).hexdigest()
