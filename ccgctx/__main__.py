"""The `ccgctx` program."""

import signal


def main() -> None:
    # While modules load there is nothing to tidy up, so Ctrl-C simply ends the process.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    from ccgctx import cli

    cli.main()


if __name__ == "__main__":
    main()
