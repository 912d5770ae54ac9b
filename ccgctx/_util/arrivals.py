"""Taking items from a pipe or a terminal in runs, so that none waits for one not yet sent."""

import threading
from collections.abc import Iterable, Iterator
from queue import Queue
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")

_READ_AHEAD = 2_048


class _End(NamedTuple):
    error: BaseException | None


def as_they_arrive(items: Iterable[Item]) -> Iterator[Iterator[Item]]:
    """Runs of items. A run ends when the next item has not arrived; finish it before the next.

    A slow sender gives runs of one item. A fast one stays ahead, and gives one long run.
    """
    arrived: Queue[Item | _End] = Queue(_READ_AHEAD)
    end: _End | None = None

    def read() -> None:
        try:
            for item in items:
                arrived.put(item)
        except BaseException as error:
            arrived.put(_End(error))
        else:
            arrived.put(_End(None))

    def run() -> Iterator[Item]:
        nonlocal end
        while not isinstance(item := arrived.get(), _End):
            yield item
            if arrived.empty():
                return
        end = item

    threading.Thread(target=read, daemon=True).start()
    while end is None:
        yield run()
    if end.error:
        raise end.error
