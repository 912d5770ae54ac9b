"""How many heads does correcting one supertag mend?

    python benchmarks/corrections.py CORPORA [--split dev|test]

In each sentence that has a wrong supertag, one of them, drawn at random, is set right. Heads that
go wrong count against those that are mended, punctuation is left out, and a correction to a
category that the model lacks counts as mending nothing.
"""

import argparse
import random
import warnings
from dataclasses import replace

from tasks import SMALL

import ccgctx
from ccgctx.experiment.tables import markdown_table


def right(gold, analyses):
    """How many heads and supertags are."""
    heads = supertags = 0
    for truth, analysis in zip(gold, analyses, strict=True):
        _, found_tags, found_heads = analysis.derivation.columns()
        for at, tag in enumerate(truth.supertags):
            heads += found_heads[at] == truth.heads[at] and not tag.is_punctuation
            supertags += found_tags[at] == tag
    return heads, supertags


def measure(dictionary, sentences, gold, seed):
    parser, rng = ccgctx.train(dictionary, sentences, seed=seed, threads=1), random.Random(seed)
    faulty, before, corrected = [], [], []
    for truth, analysis in zip(
        gold, parser.parse_many([each.words for each in gold], 1), strict=True
    ):
        found = analysis.derivation.supertags()
        if wrong := [at for at, tag in enumerate(truth.supertags) if found[at] != tag]:
            place = rng.choice(wrong)
            faulty.append(truth)
            before.append(analysis)
            corrected.append(
                replace(analysis.sentence, corrections=[(place, truth.supertags[place])])
            )
    with warnings.catch_warnings(action="ignore"):
        after = list(parser.parse_many(corrected, 1))
    gains = zip(right(faulty, after), right(faulty, before), strict=True)
    lacking = sum(each.corrections[0][1] not in parser.dictionary.categories for each in corrected)
    return (
        len(faulty),
        100 * lacking / len(faulty),
        *((new - old) / len(faulty) for new, old in gains),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rows = []
    for task in SMALL:
        count, lacking, heads, tags = measure(
            **task.load(options.corpora, options.split), seed=options.seed
        )
        rows.append([str(task), count, f"{lacking:.0f}%", f"{heads:.2f}", f"{tags:.2f}"])
    print(markdown_table(["Task", "Sentences", "Category lacking", "Heads", "Supertags"], rows))


if __name__ == "__main__":
    main()
