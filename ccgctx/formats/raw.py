"""Raw text: one sentence a line."""

from collections.abc import Callable, Iterator

from ccgctx._util.files import StrPath, read_lines


def read_text(
    path: StrPath | None,
    tokenizer: Callable[[str], list[str]] | None = None,
    encoding: str = "utf-8",
) -> Iterator[tuple[int, list[str]]]:
    """Yield the number and tokens of each line that is not blank, as soon as it is read.

    `None` reads standard input. Without a tokenizer, lines are split on whitespace only.
    """
    split = tokenizer or str.split
    for number, line in read_lines(path, encoding):
        if tokens := split(line):
            yield number, tokens
