from ccgctx.ud._word import Word

RELATIONS: tuple[str, ...]
"""All that the rules give."""

def choose_tags(words: list[Word]) -> None: ...
def take_apart(words: list[Word]) -> tuple[list[int], list[str], list[str]]: ...
