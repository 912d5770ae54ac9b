"""What users have said of the parses of each request."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from ccgctx._util.errors import InputError
from ccgctx._util.files import StrPath, is_compressed
from ccgctx.feedback.data import Example, read_log, salvage_log
from ccgctx.feedback.tokens import Form, is_balanced, tokenize

_Request = tuple[Form, ...]


class Verdicts:
    """The confirmed and the rejected parses of a log. A later row overrules an earlier one.

    Requests are the same if their mentions and words are, but for case and the final punctuation.
    """

    def __init__(self, log: Iterable[Example] = ()) -> None:
        self._confirmed: dict[_Request, Form] = {}
        self._rejected: dict[_Request, set[Form]] = defaultdict(set)
        for row in log:
            self.add(row)

    @classmethod
    def of(cls, log: "Verdicts | Iterable[Example] | None") -> "Verdicts":
        return log if isinstance(log, Verdicts) else cls(log or ())

    @classmethod
    def read(
        cls, path: StrPath, warn: Callable[[str], object] = print, encoding: str = "utf-8"
    ) -> "Verdicts":
        """Of a log in any encoding; of one in UTF-8, even if a crash has torn a row."""
        try:
            return cls(read_log(path, encoding))
        except InputError:
            if is_compressed(path) or encoding != "utf-8":
                raise
            return cls.salvaged(path, warn)

    @classmethod
    def salvaged(cls, path: StrPath, warn: Callable[[str], object]) -> "Verdicts":
        """Of a log in UTF-8, as chat appends to. A row that is torn costs only itself."""
        rows, errors = salvage_log(path)
        for error in errors:
            warn(f"Not remembered: {error}. Mend or delete that line before you train.")
        return cls(rows)

    def add(self, row: Example) -> None:
        request, form = _request(row), tokenize(row.predicted)
        if not row.confirmed:
            self._rejected[request].add(form)
            if self._confirmed.get(request) == form:
                del self._confirmed[request]
        elif form and is_balanced(form):
            self._confirmed[request] = form
            self._rejected[request].discard(form)

    def confirmed(self, example: Example) -> Form | None:
        return self._confirmed.get(_request(example))

    def rejected(self, example: Example) -> set[Form]:
        return set(self._rejected.get(_request(example), ()))


def _request(example: Example) -> _Request:
    words = tokenize(example.utterance.casefold().rstrip(".?! "))
    return words, *((mention.type, *tokenize(mention.text)) for mention in example.mentions)
