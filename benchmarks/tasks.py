"""The benchmark corpora. docs/benchmarks.md describes the folder that holds them."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import ccgctx


@dataclass(frozen=True)
class Task:
    corpus: str
    size: str
    short: bool = False

    def __str__(self):
        return f"{self.corpus} {self.size}" + " short" * self.short

    def files(self, root):
        """The dictionary, the raw text and the test sentences."""
        prefix = "short-" * self.short
        names = f"dict-{self.size}.tsv", f"{prefix}raw.txt", f"{prefix}test.auto"
        return [Path(root) / self.corpus / name for name in names]

    def source(self, root):
        """The annotated sentences that the dictionary was drawn from, and any after them."""
        return next((Path(root) / self.corpus).glob("source.*"))

    def load(self, root, split):
        """Arguments for `accuracy`, scoring on `dev` or `test`."""
        dictionary, raw, test = self.files(root)
        return {
            "dictionary": _dictionary(dictionary),
            "sentences": _sentences(raw),
            "gold": _gold(test if split == "test" else test.with_name("dev.auto")),
        }


@cache
def _dictionary(path):
    return ccgctx.read_dictionary(path)


@cache
def _sentences(path):
    return [tokens for _, tokens in ccgctx.read_text(path)]


@cache
def _gold(path):
    return list(ccgctx.read_sentences(path))


PMB, PMB_SMALL = Task("pmb-en", "10k"), Task("pmb-en", "2k")
ENGLISH, ENGLISH_LARGE = Task("ud-en", "25k"), Task("ud-en", "100k")
ITALIAN, CHINESE = Task("ud-it", "25k"), Task("ud-zh", "15k")
SHORT = [Task(task.corpus, task.size, short=True) for task in (ENGLISH, ITALIAN, CHINESE)]
MAIN = [PMB, ENGLISH, ITALIAN, CHINESE]
SMALL = [Task(task.corpus, "500w") for task in MAIN]
