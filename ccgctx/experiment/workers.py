"""Where jobs run: in this process, in local worker processes, or on a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent import futures
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any

from ccgctx._util.errors import CcgctxError, InputError, warn
from ccgctx._util.threads import thread_count

Jobs = Mapping[str, Callable[[], Any]]
_Pool = tuple[futures.Executor, Callable[[], None]]
"""An executor, and a check of its health to make while waiting."""

_SECONDS_BETWEEN_CHECKS = 3


def run_jobs(
    jobs: Jobs, workers: int | None, scheduler: str | None
) -> Generator[tuple[str, Any], None, None]:
    """Each job's name and result as it ends. Its warnings are raised again here."""
    processes = min(thread_count(workers), len(jobs))
    if scheduler is None and processes == 1:
        yield from ((name, job()) for name, job in jobs.items())
        return
    with _local(processes) if scheduler is None else _cluster(scheduler) as (executor, check):
        with _deaf_to_ctrl_c():
            waiting = {executor.submit(_with_warnings, job): name for name, job in jobs.items()}
        failures = []
        while waiting:
            done, _ = futures.wait(waiting, _SECONDS_BETWEEN_CHECKS, futures.FIRST_COMPLETED)
            if not done:
                check()
            for future in done:
                name = waiting.pop(future)
                if future.cancelled() or future.exception():
                    failures.append(future)
                    continue
                result, caught = future.result()
                for warning in caught:
                    warnings.warn(warning, stacklevel=1)
                yield name, result
        # Raised last, so that one bad cell does not cost the work of the others.
        if failures:
            failures[0].result()


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A worker that starts within the block stays so, and shows no traceback while it imports."""
    with ExitStack() as stack:
        if hasattr(signal, "pthread_sigmask"):  # Windows has none
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def _with_warnings(job: Callable[[], Any]) -> tuple[Any, list[Warning | str]]:
    with warnings.catch_warnings(record=True) as caught:
        return job(), [warning.message for warning in caught]


@contextmanager
def _local(processes: int) -> Iterator[_Pool]:
    # Forking a process that has threads, as the progress bar does, can deadlock.
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    pool = futures.ProcessPoolExecutor(processes, context, _end_with_parent, (lifeline,))
    try:
        yield pool, lambda: None
    except futures.BrokenExecutor as error:
        raise CcgctxError(
            "a worker process died, perhaps for lack of memory; "
            "finished cells are kept, so run again with fewer workers"
        ) from error
    except BaseException:
        held.close()  # or shutting down would wait for the cells that are running
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _end_with_parent(lifeline: Connection) -> None:
    """End this worker when the pipe closes, as it does however the parent ends."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(scheduler: str) -> Iterator[_Pool]:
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
    stopped = CcgctxError(
        f"the Dask scheduler at {scheduler} stopped; finished cells are kept, so run again"
    )

    def check() -> None:
        if client.status != "running":
            raise stopped
        if not client.nthreads():
            warn(f"the Dask scheduler at {scheduler} has no workers; waiting for one to join")

    with _silenced("distributed"), _silenced("distributed.client"), client:
        try:
            yield client.get_executor(pure=False), check
        except dask.KilledWorker as error:
            raise CcgctxError(
                "a cell killed every worker that tried it, perhaps for lack of memory; "
                "finished cells are kept"
            ) from error
        except (futures.CancelledError, dask.comm.CommClosedError) as error:
            raise stopped from error


@contextmanager
def _silenced(name: str) -> Iterator[None]:
    """Dask logs a traceback for each failure that is reported here in a line."""
    logger = logging.getLogger(name)
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        logger.setLevel(level)
