"""Does `suggest` choose words well? Gold categories stand in for the linguist.

    python benchmarks/suggestions.py CORPORA [--split dev|test] [--plot FOLDER]

Each strategy starts from the raw text's 200 commonest words and adds 100 a round. Only words that
the annotated source has can be entered, and each then gets all of its categories there.
"""

import argparse
import random
from collections import Counter

from tasks import ENGLISH, PMB

import ccgctx
from ccgctx.experiment.plots import plot_curves
from ccgctx.experiment.runner import run_cells
from ccgctx.experiment.tables import Estimate, markdown_table

START, STEP, ROUNDS = 200, 100, 5
STRATEGIES = ("suggest", "frequency", "random")


def curve(oracle, sentences, gold, strategy, seed):
    counts = Counter(oracle.find(token) for sentence in sentences for token in sentence)
    by_frequency = [word for word, _ in counts.most_common() if word]
    entered = by_frequency[:START]
    queue = by_frequency[START:]
    if strategy == "random":
        random.Random(seed).shuffle(queue)
    accuracies = []
    for round_number in range(ROUNDS + 1):
        dictionary = {word: list(oracle[word]) for word in entered}
        parser = ccgctx.train(dictionary, sentences, seed=seed, threads=1)
        accuracies.append(ccgctx.evaluate(parser, gold, 1).dependency_accuracy_no_punctuation)
        if strategy == "suggest" and round_number < ROUNDS:
            suggestions = ccgctx.suggest(parser, sentences, len(oracle), threads=1)
            queue = [oracle.find(suggestion.word) for suggestion in suggestions]
        entered += [word for word in dict.fromkeys(queue) if word and word not in dictionary][:STEP]
    return accuracies


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--plot", metavar="FOLDER")
    options = parser.parse_args()
    sizes = [START + STEP * round_number for round_number in range(ROUNDS + 1)]
    rows = []
    for task in (PMB, ENGLISH):
        inputs = task.load(options.corpora, options.split)
        del inputs["dictionary"]
        source = ccgctx.read_supertagged(task.source(options.corpora))
        inputs["oracle"] = ccgctx.extract_dictionary(source)
        cells = {
            f"{task.corpus} {strategy} {seed}": inputs | {"strategy": strategy, "seed": seed}
            for seed in range(options.seeds)
            for strategy in STRATEGIES
        }
        results = run_cells(curve, cells, "build/suggestions", workers=options.workers)
        curves = {}
        for strategy in STRATEGIES:
            runs = [results[name] for name, cell in cells.items() if cell["strategy"] == strategy]
            curves[strategy] = dict(
                zip(sizes, map(Estimate.of, zip(*runs, strict=True)), strict=True)
            )
            means = (f"{estimate.mean:.1f}" for estimate in curves[strategy].values())
            rows.append([f"{task.corpus}, {strategy}", *means])
        if options.plot:
            plot_curves(
                curves,
                f"{options.plot}/suggest-{task.corpus}.svg",
                x_label="words in the dictionary",
                y_label="dependency accuracy without punctuation (%)",
                title=task.corpus,
            )
    print(markdown_table(["Words", *sizes], rows))


if __name__ == "__main__":
    main()
