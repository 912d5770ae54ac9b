"""How many heads does correcting one supertag mend?

    python benchmarks/corrections.py CORPORA [--split dev|test]

In each sentence that has a wrong supertag, one of them is set right. Heads that go wrong count
against those that are mended, punctuation is left out, and a correction to a category that the
model lacks counts as mending nothing.
"""

import argparse
import random
import warnings
from dataclasses import replace

from tasks import MAIN, SMALL

import ccgctx
from ccgctx.experiment.tables import markdown_table


def wrong_heads(gold, analyses):
    return sum(
        found != head and not tag.is_punctuation
        for truth, analysis in zip(gold, analyses, strict=True)
        for found, head, tag in zip(
            analysis.derivation.columns()[2], truth.heads, truth.supertags, strict=True
        )
    )


def depth(heads, place):
    return 0 if not heads[place] else 1 + depth(heads, heads[place] - 1)


def measure(dictionary, sentences, gold, seed):
    parser, rng = ccgctx.train(dictionary, sentences, seed=seed, threads=1), random.Random(seed)
    faulty = []
    for truth, analysis in zip(
        gold, parser.parse_many([each.words for each in gold], 1), strict=True
    ):
        found = analysis.derivation.supertags()
        if wrong := [at for at, tag in enumerate(truth.supertags) if found[at] != tag]:
            faulty.append((truth, analysis, wrong))
    truths, before, _ = zip(*faulty, strict=True)

    def mended(choose):
        corrected = []
        for truth, analysis, wrong in faulty:
            place = choose(wrong, truth.heads)
            corrections = [(place, truth.supertags[place])]
            corrected.append(replace(analysis.sentence, corrections=corrections))
        with warnings.catch_warnings(action="ignore"):
            return wrong_heads(truths, before) - wrong_heads(
                truths, parser.parse_many(corrected, 1)
            )

    totals = (
        wrong_heads(truths, before),
        mended(lambda wrong, _: rng.choice(wrong)),
        mended(lambda wrong, _: wrong[0]),
        mended(lambda wrong, heads: min(wrong, key=lambda place: depth(heads, place))),
    )
    return len(faulty), *(f"{total / len(faulty):.2f}" for total in totals)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rows = [
        [str(task), *measure(**task.load(options.corpora, options.split), seed=options.seed)]
        for task in (*MAIN, *SMALL)
    ]
    headings = ["Task", "Sentences", "Wrong heads", "At random", "The first", "Nearest the root"]
    print(markdown_table(headings, rows))


if __name__ == "__main__":
    main()
