"""The errors that a user can cause and mend."""

import os
import warnings


class CcgctxError(Exception):
    """A problem that the command line reports in one message, without a traceback."""


class InputError(CcgctxError, ValueError):
    """Bad input, with the file and line where they are known."""

    def __init__(
        self, reason: str, path: str | os.PathLike[str] | None = None, line: int | None = None
    ) -> None:
        super().__init__(reason, path, line)
        self.reason = reason
        self.path = path
        self.line = line

    def __str__(self) -> str:
        place = [] if self.path is None else [os.fspath(self.path)]
        if self.line is not None:
            place.append(f"line {self.line}")
        return f"{', '.join(place)}: {self.reason}" if place else self.reason


class InputWarning(UserWarning):
    """Input that was read, but perhaps not as its author meant."""


def warn(reason: str, path: str | os.PathLike[str] | None = None, line: int | None = None) -> None:
    warnings.warn(str(InputError(reason, path, line)), InputWarning, stacklevel=2)


class PoorFitWarning(UserWarning):
    """The dictionary knows little of the training text, or little of the text has a parse."""
