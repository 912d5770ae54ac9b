"""Runs the cells of a grid, here or on a Dask cluster, and keeps the finished ones."""

import dataclasses
import hashlib
import json
import multiprocessing
import re
import signal
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, as_completed
from contextlib import closing, contextmanager
from functools import partial
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from ccgctx._util.errors import CcgctxError, InputError
from ccgctx._util.files import StrPath, atomic_write, check_writable, make_directory
from ccgctx._util.progress import Progress
from ccgctx._util.threads import thread_count
from ccgctx.grammar.category import Category

_Jobs = Mapping[str, Callable[[], Any]]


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

    A result kept in `directory` is reused only if the function's name, the arguments and the
    version of ccgctx are the same. Arguments hold data, not paths: JSON values, mappings,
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
        with closing(_finished(jobs, workers, scheduler)) as finished:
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
    versions = sorted({installed.version for installed in distributions(name="ccgctx")})
    code = [function.__module__, function.__qualname__, versions]
    paths = {}
    for name, arguments in cells.items():
        inputs = {key: digests[id(arguments[key])] for key in sorted(arguments)}
        label = re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")[:80]
        paths[name] = directory / f"{label}.{_digest([code, name, inputs])[:16]}.json"
    return paths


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


def _finished(
    jobs: _Jobs, workers: int | None, scheduler: str | None
) -> Generator[tuple[str, Any], None, None]:
    """Each job's name and result as it ends."""
    processes = min(thread_count(workers), len(jobs))
    if scheduler is None and processes == 1:
        yield from ((name, job()) for name, job in jobs.items())
        return
    with _local(processes) if scheduler is None else _cluster(scheduler) as executor:
        names = {executor.submit(job): name for name, job in jobs.items()}
        failures = []
        for future in as_completed(names):
            if future.exception() is None:
                yield names[future], future.result()
            else:
                failures.append(future)
        # Raised last, so that one bad cell does not cost the work of the others.
        if failures:
            failures[0].result()


@contextmanager
def _local(processes: int) -> Iterator[Executor]:
    # Forking a process that has threads, as the progress bar does, can deadlock.
    context = multiprocessing.get_context("spawn")
    # Ctrl-C must end the workers; left to catch it, each would go on to its next cell.
    pool = ProcessPoolExecutor(processes, context, signal.signal, (signal.SIGINT, signal.SIG_DFL))
    try:
        yield pool
    except BrokenExecutor as error:
        raise CcgctxError(
            "a worker process died, perhaps for lack of memory; "
            "finished cells are kept, so run again with fewer workers"
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _cluster(scheduler: str) -> Iterator[Executor]:
    try:
        import distributed
    except ImportError as error:
        raise CcgctxError("a cluster needs Dask: pip install 'ccgctx[cluster]'") from error
    dask: Any = distributed  # its functions are untyped
    try:
        # A client that is given a malformed address hangs the interpreter's exit.
        dask.comm.get_address_host_port(scheduler)
        client = dask.Client(scheduler, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error
    with client:
        try:
            yield client.get_executor(pure=False)
        except dask.KilledWorker as error:
            raise CcgctxError(
                "a cell killed every worker that tried it, perhaps for lack of memory; "
                "finished cells are kept"
            ) from error
