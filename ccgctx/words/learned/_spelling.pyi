from collections.abc import Callable

from ccgctx.words.learned.constants import Constants

ALWAYS: str

def spelling(word: str, constants: Constants) -> list[str]: ...
def brief_spelling(word: str, constants: Constants) -> list[str]: ...
def columns_of(
    column: dict[str, bytes],
    describe: Callable[[str, Constants], list[str]],
    constants: Constants,
    word: str,
) -> bytes: ...
