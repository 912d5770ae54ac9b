"""How well the learner does on our conversion of a UD treebank, and on another CCG corpus.

    python benchmarks/ud_conversion.py TREEBANK.conllu... --against FOLDER

Both get a dictionary from 10,000 tokens and 10,000 tokens of raw text. The converted treebank is
tested on all its other sentences. FOLDER holds source.auto, raw.txt, dev.auto and test.auto. The
two may overlap, so they never meet in one run.
"""

import argparse
import random
import tempfile
from pathlib import Path

from ccgctx.experiment.runner import run_cells
from ccgctx.experiment.splits import Splits, first_tokens, read_splits
from ccgctx.experiment.study import run_cell
from ccgctx.experiment.tables import Estimate, markdown_table
from ccgctx.settings import Settings
from ccgctx.treebank import extract_dictionary, read_supertagged

TOKENS = 10_000
METRIC = "dependency_accuracy_no_punctuation"


def converted(paths: list[Path], dev: bool) -> Splits:
    """Repeated sentences are kept once, so that the three parts are disjoint."""
    distinct = {tuple(each.words): each for each in read_supertagged(*paths)}
    sentences = list(distinct.values())
    random.Random(0).shuffle(sentences)
    words = [sentence.words for sentence in sentences]
    source_size = len(first_tokens(words, TOKENS))
    raw = first_tokens(words[source_size:], TOKENS)
    end = source_size + len(raw)
    test = sentences[source_size:end] if dev else sentences[end:]
    return Splits(sentences[:source_size], raw, test)


def ready_made(folder: Path, dev: bool) -> Splits:
    test = folder / ("dev.auto" if dev else "test.auto")
    whole = read_splits(folder / "source.auto", text=folder / "raw.txt", test=test)
    return Splits(whole.source, first_tokens(whole.raw, TOKENS), whole.test)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("treebanks", type=Path, nargs="+")
    options.add_argument("--against", type=Path, metavar="FOLDER")
    options.add_argument("--seeds", type=int, default=3)
    options.add_argument("--workers", type=int)
    options.add_argument(
        "--dev", action="store_true", help="for tuning: score on the raw text's trees and dev.auto"
    )
    arguments = options.parse_args()

    corpora = {"converted": converted(arguments.treebanks, arguments.dev)}
    if arguments.against:
        corpora[arguments.against.name] = ready_made(arguments.against, arguments.dev)
    rows = []
    for name, splits in corpora.items():
        dictionary = extract_dictionary(splits.source, TOKENS)
        data = {"dictionary": dictionary, "raw": splits.raw, "test": splits.test}
        cells = {
            f"seed {seed}": data | {"settings": Settings.of().changed(seed=seed)}
            for seed in range(arguments.seeds)
        }
        with tempfile.TemporaryDirectory() as folder:
            runs = run_cells(run_cell, cells, folder, workers=arguments.workers).values()
        tokens = sum(len(sentence.words) for sentence in splits.test)
        accuracy = Estimate.of(run[METRIC] for run in runs)
        rows.append([name, len(dictionary.categories), f"{tokens:,}", accuracy])
    print(markdown_table(["Corpus", "Categories", "Test tokens", "Accuracy"], rows))


if __name__ == "__main__":
    main()
