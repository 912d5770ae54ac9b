"""The bundled English example: a demonstration, not a benchmark."""

from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from ccgctx.formats.dictionaries import read_dictionary
from ccgctx.grammar.dictionary import Dictionary
from ccgctx.text.analysis import Analysis
from ccgctx.treebank import read_text, read_treebank


class Example(NamedTuple):
    dictionary: Dictionary
    sentences: list[list[str]]
    gold: list[Analysis]
    """Held out from the other two; model-labelled."""


def example_files() -> list[Path]:
    """The dictionary, the raw text and the gold derivations."""
    folder = Path(str(files("ccgctx.corpora"))) / "english"
    return [folder / name for name in ("dictionary.tsv", "raw.txt", "gold.auto")]


def load_example() -> Example:
    dictionary, raw, gold = example_files()
    sentences = [tokens for _, tokens in read_text(raw)]
    return Example(read_dictionary(dictionary), sentences, list(read_treebank(gold)))
