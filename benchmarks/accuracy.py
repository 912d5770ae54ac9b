"""The accuracy tables of docs/benchmarks.md and docs/model.md, as Markdown.

    python benchmarks/accuracy.py CORPORA TABLE [--seeds N] [--pretrained NAME]

Finished runs are kept in build/accuracy, and are reused until the code changes.
"""

import argparse
import statistics

from encoders import keeping_encoder
from tasks import ENGLISH, ENGLISH_LARGE, MAIN, PMB, SHORT, SMALL

import ccgctx
from ccgctx import Settings
from ccgctx.experiment.runner import run_cells
from ccgctx.experiment.tables import markdown_table

DEFAULT, PAPER = Settings.of(), Settings.of("paper")
HEADS = "dependency_accuracy_no_punctuation"
FIGURES = {
    "Heads": HEADS,
    "Labelled": "labelled_accuracy",
    "Roots": "root_accuracy",
    "Dependency F1": "dependency_f1",
    "Coverage": "coverage",
}


def accuracy(gold, pretrained=None, **inputs):
    parser = ccgctx.train(
        **inputs, pretrained=pretrained and keeping_encoder(pretrained), threads=1
    )
    return ccgctx.evaluate(parser, gold, threads=1).to_dict()


def targets(root):
    tasks = [
        MAIN[0],
        SMALL[0],
        ENGLISH,
        ENGLISH_LARGE,
        SMALL[1],
        MAIN[2],
        SMALL[2],
        MAIN[3],
        SMALL[3],
    ]
    return {str(task): {"default": task.load(root, "test")} for task in tasks}


def spread(root):
    return {str(task): {"default": task.load(root, "test")} for task in MAIN}


def trees(root):
    """The sentences behind the dictionary, as gold trees beside it."""
    gold, tokens = [], 0
    for analysis in ccgctx.read_treebank(ENGLISH.source(root)):
        tokens += len(analysis.sentence.words)
        if tokens > 25_000:
            break
        gold.append(analysis.derivation)
    return {f"{ENGLISH} with trees": {"default": ENGLISH.load(root, "test") | {"trees": gold}}}


def paper(root):
    return {
        str(task): {
            context: task.load(root, "test") | {"preset": PAPER, "context": context}
            for context in ("none", "combinable")
        }
        for task in (PMB, *SHORT)
    }


def roots(root):
    variants = {"paper": PAPER, "paper, any root": PAPER.changed(preferred_roots=())}
    return _by_settings(variants, root, "test")


def ablation(root):
    changes = {
        "default": {},
        "neither factor": {"context": "none", "attachments": False},
        "no attachment factor": {"attachments": False},
        "no context factor": {"context": "none"},
        "no tagger": {"words": "spelling"},
        "published root prior": {"root_prior": "published"},
        "Viterbi parsing": {"decoder": "viterbi"},
    }
    variants = {name: DEFAULT.changed(**change) for name, change in changes.items()}
    return _by_settings(variants, root, "dev")


def _by_settings(variants, root, split):
    return {
        name: {str(task): task.load(root, split) | {"preset": settings} for task in MAIN}
        for name, settings in variants.items()
    }


def main():
    tables = {table.__name__: table for table in (targets, spread, trees, paper, roots, ablation)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora")
    parser.add_argument("table", choices=tables)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--pretrained")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    rows = tables[options.table](options.corpora)
    seeds = range(options.seeds)
    # A run's name leaves out its table, so tables share the runs that they have alike.
    cells = {
        f"{row}, {column}, seed {seed}": {"preset": DEFAULT, "pretrained": options.pretrained}
        | inputs
        | {"seed": seed}
        for seed in seeds
        for row, columns in rows.items()
        for column, inputs in columns.items()
    }
    results = run_cells(accuracy, cells, "build/accuracy", workers=options.workers)

    def runs(row, column, figure=HEADS):
        return [results[f"{row}, {column}, seed {seed}"][figure] for seed in seeds]

    def mean(row, column, figure=HEADS):
        return statistics.fmean(runs(row, column, figure))

    if options.table == "spread":
        header = ["Worst", "Best"]
        figures = {row: [min(runs(row, "default")), max(runs(row, "default"))] for row in rows}
    elif options.table in ("targets", "trees"):
        header = list(FIGURES)
        figures = {row: [mean(row, "default", name) for name in FIGURES.values()] for row in rows}
    else:
        header = list(next(iter(rows.values())))
        figures = {row: [mean(row, column) for column in header] for row in rows}
        if options.table != "paper":
            for row in rows:
                for name in list(FIGURES.values())[:3]:
                    figures[row].append(statistics.fmean(mean(row, each, name) for each in header))
            header += ["Mean", "Labelled", "Roots"]
    lines = [[row, *(f"{value:.1f}" for value in values)] for row, values in figures.items()]
    print(markdown_table(["", *header], lines))


if __name__ == "__main__":
    main()
