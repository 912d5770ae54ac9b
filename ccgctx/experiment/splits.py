"""The three parts of an experiment's data: dictionary source, raw text and test sentences."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ccgctx._util.errors import InputError
from ccgctx._util.files import StrPath
from ccgctx.text.sentence import Sentence
from ccgctx.treebank import read_supertagged, read_text

PAPER_SIZES = (250_000, 100_000, 25_000)


class Sections(NamedTuple):
    source: range
    raw: range
    test: range
    raw_tokens: int
    sizes: tuple[int, ...]


SECTIONS = {
    "ccgbank": Sections(range(16), range(16, 19), range(22, 25), 100_000, PAPER_SIZES),
    "ccgbank-dev": Sections(range(16), range(16, 19), range(19, 22), 100_000, PAPER_SIZES),
    "chinese": Sections(range(12), range(20, 25), range(28, 32), 62_000, (25_000,)),
    "chinese-dev": Sections(range(12), range(20, 25), range(25, 28), 62_000, (25_000,)),
}


@dataclass(frozen=True)
class Splits:
    source: Sequence[Sentence] = field(repr=False)
    """Supertagged sentences. A dictionary of size N is drawn from their first N tokens."""
    raw: Sequence[Sequence[str]] = field(repr=False)
    test: Sequence[Sentence] = field(repr=False)
    sizes: Sequence[int] = PAPER_SIZES
    """The dictionary sizes to try unless others are asked for, as far as the source reaches."""


def read_splits(
    treebank: StrPath,
    *,
    text: StrPath | None = None,
    test: StrPath | None = None,
    sections: str | None = None,
    encoding: str = "utf-8",
    left_out: Counter[str] | None = None,
) -> Splits:
    """Read an experiment's data in one of three ways.

    With tokenised `text` and a `test` treebank, `treebank` is only the dictionary source. With
    `sections`, a key of `SECTIONS`, it is a folder of numbered sections, split as in the paper.
    Otherwise two fifths of it give the dictionary, two the raw text and one the test.
    CoNLL-U is converted, and `left_out` counts, by reason, the sentences that could not be.
    """
    if (text is None) != (test is None) or (text is not None and sections is not None):
        raise InputError("give both raw text and a test treebank, or sections, or none of these")

    def read(*paths: StrPath, format: str | None = None) -> list[Sentence]:
        found = read_supertagged(*paths, format=format, encoding=encoding, left_out=left_out)
        return [sentence for sentence in found if sentence.rank == 1]

    sizes: Sequence[int] = PAPER_SIZES
    raw: Sequence[Sequence[str]]
    if text is not None and test is not None:
        source, gold = read(treebank), read(test)
        raw = [tokens for _, tokens in read_text(text, encoding=encoding)]
    elif sections is not None:
        if sections not in SECTIONS:
            raise InputError(f"'{sections}' is not a known split: {', '.join(SECTIONS)}")
        plan = SECTIONS[sections]
        parts = [
            _section_paths(treebank, numbers) for numbers in (plan.source, plan.raw, plan.test)
        ]
        source, unlabelled, gold = (read(*paths, format="auto") for paths in parts)
        raw = first_tokens((sentence.words for sentence in unlabelled), plan.raw_tokens)
        sizes = plan.sizes
    else:
        source, raw, gold = _deal(read(treebank))
    for name, part, path in (
        ("the dictionary", source, treebank),
        ("the raw text", raw, text or treebank),
        ("the test", gold, test or treebank),
    ):
        if not part:
            raise InputError(f"no sentences for {name}", path)
    if any(sentence.heads is None for sentence in gold):
        raise InputError("test sentences need derivations, not only supertags", test or treebank)
    return Splits(source, raw, gold, sizes)


def first_tokens(sentences: Iterable[Sequence[str]], tokens: int) -> list[Sequence[str]]:
    """As many whole sentences as fit in `tokens` tokens."""
    taken = []
    for sentence in sentences:
        tokens -= len(sentence)
        if tokens < 0:
            break
        taken.append(sentence)
    return taken


def _section_paths(treebank: StrPath, numbers: range) -> list[Path]:
    """Folders such as `03`, as in CCGbank, or else files such as `chtb_0301.fid` at any depth."""
    paths = []
    for number in numbers:
        folder = Path(treebank, f"{number:02}")
        named = f"chtb_{number:02}*"
        found = [folder] if folder.is_dir() else sorted(Path(treebank).rglob(named))
        if not found:
            reason = f"no section {folder.name} here, as a folder or as files such as "
            raise InputError(f"{reason}chtb_{folder.name}01.fid", treebank)
        paths += found
    return paths


def _deal(sentences: list[Sentence]) -> tuple[list[Sentence], list[Sequence[str]], list[Sentence]]:
    """Split by a checksum of the words, which mixes genres and keeps repeats in one part."""

    def checksum(sentence: Sentence) -> int:
        return zlib.crc32(" ".join(sentence.words).encode())

    mixed = sorted(sentences, key=checksum)
    return (
        [sentence for sentence in mixed if checksum(sentence) % 5 in (0, 1)],
        [sentence.words for sentence in mixed if checksum(sentence) % 5 in (2, 3)],
        [sentence for sentence in mixed if checksum(sentence) % 5 == 4],
    )
