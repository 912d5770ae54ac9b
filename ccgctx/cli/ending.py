"""Ending the process promptly, whatever its threads and kernels are doing."""

import os
import signal
import socket
import sys
import threading
from contextlib import suppress
from typing import NoReturn

from ccgctx._util.files import remove_scratch_files

INTERRUPTED = 130
_PATIENCE = 0.3  # seconds
_SHOW_CURSOR = "\x1b[?25h\n"


def catch_ctrl_c() -> None:
    """Ctrl-C raises `KeyboardInterrupt` as usual, or ends the process if that takes too long.

    Python runs a handler only between two steps of the main thread, and one step may be a kernel
    that runs for many seconds. But the signal's number is written to a wake-up socket at once.
    """
    raised = threading.Event()
    heard, wake_up = socket.socketpair()
    wake_up.setblocking(False)

    def interrupt(*_: object) -> None:
        raised.set()
        raise KeyboardInterrupt

    def watch() -> None:
        while signal.SIGINT not in heard.recv(16):
            pass
        if not raised.wait(_PATIENCE):
            cursor = _SHOW_CURSOR * sys.stderr.isatty()  # a progress bar hides it
            with suppress(OSError):
                os.write(2, f"{cursor}Interrupted.\n".encode())
            leave(INTERRUPTED)

    signal.set_wakeup_fd(wake_up.detach(), warn_on_full_buffer=False)
    signal.signal(signal.SIGINT, interrupt)
    threading.Thread(target=watch, daemon=True).start()


def leave(status: int) -> NoReturn:
    """Exit without waiting for other threads, or for a reader that has stopped reading."""

    def flush() -> None:
        with suppress(OSError, ValueError):
            sys.stderr.flush()
            sys.stdout.flush()

    try:
        remove_scratch_files()
        (flushing := threading.Thread(target=flush, daemon=True)).start()
        flushing.join(_PATIENCE)
    finally:
        os._exit(status)
