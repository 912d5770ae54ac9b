"""Runs the cells of a grid, here or on a Dask cluster, and keeps the finished ones."""

import dataclasses
import hashlib
import json
import re
import sys
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import partial
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any

from ccgctx._util.errors import InputError
from ccgctx._util.files import StrPath, atomic_write, check_writable, make_directory
from ccgctx._util.progress import Progress
from ccgctx.experiment.workers import run_jobs
from ccgctx.grammar.category import Category

_PACKAGE = Path(__file__).parents[1]
_CODE_ENDINGS = (".py", ".rules", *EXTENSION_SUFFIXES)


def run_cells(
    function: Callable[..., Any],
    cells: Mapping[str, Mapping[str, Any]],
    directory: StrPath,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Return `function(**arguments)` for each named cell, as it reads back from JSON.

    A result kept in `directory` is reused only if the arguments, the function's module and the
    code of ccgctx are the same. Arguments hold data, not paths: JSON values, mappings,
    dataclasses, categories and arrays. `function` must be importable by the workers, which are
    `workers` local processes (one a core by default) or those of the Dask `scheduler`.
    """
    if scheduler is not None and workers is not None:
        raise InputError("give either a number of local workers or a scheduler, not both")
    if workers is not None and workers < 1:
        raise InputError("the number of workers must be at least 1")
    report = progress or (lambda *_: None)
    paths = _cell_paths(function, cells, make_directory(directory))
    results = {name: _load(path) for name, path in paths.items() if path.exists()}
    jobs = {name: partial(function, **cells[name]) for name in cells if name not in results}
    report("cells", len(results), len(cells), f"{len(results)} kept from an earlier run")
    if jobs:
        check_writable(paths[next(iter(jobs))])
        with closing(run_jobs(jobs, workers, scheduler)) as finished:
            for name, result in finished:
                with atomic_write(paths[name]) as stream:
                    stream.write(json.dumps({"cell": name, "result": result}, indent=1).encode())
                results[name] = _load(paths[name])
                report("cells", len(results), len(cells), name)
    return {name: results[name] for name in cells}


def _cell_paths(
    function: Callable[..., Any], cells: Mapping[str, Mapping[str, Any]], directory: Path
) -> dict[str, Path]:
    """Each cell's file, named after all that decides its result."""
    # Cells share their large arguments, so each object is digested once.
    values = {id(value): value for arguments in cells.values() for value in arguments.values()}
    digests = {identity: _digest(value) for identity, value in values.items()}
    code = [function.__module__, function.__qualname__, _code_digest(function)]
    paths = {}
    for name, arguments in cells.items():
        inputs = {key: digests[id(arguments[key])] for key in sorted(arguments)}
        label = re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")[:80]
        paths[name] = directory / f"{label}.{_digest([code, name, inputs])[:16]}.json"
    return paths


def _code_digest(function: Callable[..., Any]) -> str:
    """Of ccgctx's source, kernels and rule sets, and of the function's own module."""
    files = sorted(file for file in _PACKAGE.rglob("*") if file.name.endswith(_CODE_ENDINGS))
    module = getattr(sys.modules.get(function.__module__), "__file__", None)
    if module and Path(module).is_file():
        files.append(Path(module))
    return _digest([hashlib.sha256(file.read_bytes()).hexdigest() for file in files])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(_as_json(value)).encode()).hexdigest()


def _as_json(value: object) -> object:
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    if isinstance(value, Category):
        return str(value)
    if isinstance(value, Mapping):
        return {"items": _as_json(list(value.items()))}
    if isinstance(value, set | frozenset):
        return sorted(map(_digest, value))
    if dataclasses.is_dataclass(value):
        return {
            part.name: _as_json(getattr(value, part.name)) for part in dataclasses.fields(value)
        }
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a cell's arguments must be plain data, not {type(value).__name__}")


def _load(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())["result"]
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InputError("not a finished cell; delete it to run that cell again", path) from error
