"""The accuracy tables of docs/benchmarks.md and docs/model.md, as Markdown.

    python benchmarks/accuracy.py CORPORA targets|paper|ablation|data|supervision [--seeds N]

Finished runs are kept in build/accuracy; delete it after changing the learner.
"""

import argparse
import statistics
from dataclasses import replace

from tasks import ENGLISH, ENGLISH_LARGE, MAIN, PMB, PMB_SMALL, SHORT

import ccgctx
from ccgctx import Settings
from ccgctx.experiment.runner import run_cells
from ccgctx.experiment.tables import markdown_table

DEFAULT, PAPER = Settings.of(), Settings.of("paper")


def accuracy(gold, **inputs):
    parser = ccgctx.train(**inputs, threads=1)
    history = parser.report.history
    return {
        **ccgctx.evaluate(parser, gold, threads=1).to_dict(),
        "changed": 100 * history[-1].changed_middle if history else None,
    }


def targets(root):
    tasks = [PMB, PMB_SMALL, *SHORT, ENGLISH, ENGLISH_LARGE, *MAIN[2:]]
    return {str(task): {"default": task.load(root, "test")} for task in tasks}


def paper(root):
    return {
        str(task): {
            context: task.load(root, "test") | {"preset": PAPER, "context": context}
            for context in ("none", "combinable")
        }
        for task in (PMB, *SHORT)
    }


def ablation(root):
    variants = {
        "default": DEFAULT,
        "uniform context prior": replace(DEFAULT, context="uniform"),
        "no context": replace(DEFAULT, context="none"),
        "published context factor": replace(DEFAULT, context_power=None),
        "no neighbour tagger": replace(DEFAULT, words="spelling"),
        "published word model": replace(DEFAULT, words="published"),
        "published rule prior": replace(DEFAULT, rule_prior="published"),
        "published rules": replace(DEFAULT, rules=PAPER.rules),
        "Viterbi parsing": replace(DEFAULT, parse_samples=0),
        "no pruning": replace(DEFAULT, beam=0.0),
    }
    return {
        name: {str(task): task.load(root, "dev") | {"preset": settings} for task in MAIN}
        for name, settings in variants.items()
    }


def data(root):
    def changes(inputs):
        return {
            "default": {},
            "a tenth of the text": {"sentences": inputs["sentences"][::10]},
            "four times the sweeps": {"burn_in": 4 * DEFAULT.burn_in, "sweeps": 4 * DEFAULT.sweeps},
        }

    return _by_change({task: task.load(root, "dev") for task in MAIN}, lambda _, i: changes(i))


def supervision(root):
    def changes(task, inputs):
        source = list(ccgctx.read_treebank(task.source(root)))
        trees = [analysis.derivation for analysis in source]
        size = 1_000 * int(task.size.removesuffix("k"))
        # These corpora have too few trees beyond the dictionary's, so the last ones overlap it.
        plain = [tree.words() for tree in trees[-500:]]
        marked = [ccgctx.Bracketed(tree.words(), _brackets(tree)) for tree in trees[-500:]]
        return {
            "default": {},
            "counts": {"dictionary": ccgctx.extract_dictionary(source, size, counts=True)},
            "100 gold trees": {"trees": trees[-100:]},
            "500 more sentences": {"sentences": inputs["sentences"] + plain},
            "the same with brackets": {"sentences": inputs["sentences"] + marked},
        }

    return _by_change({task: task.load(root, "dev") for task in MAIN[1:]}, changes)


def _brackets(tree):
    """The spans of the constituents with an atomic category: noun phrases and clauses."""
    spans, position = set(), 0

    def length(node, below):
        nonlocal position
        position += not below
        size = sum(below) or 1
        if size > 1 and not node.category.depth:
            spans.add((position - size, position))
        return size

    tree.fold(length)
    return sorted(spans)


def _by_change(inputs_by_task, changes):
    rows = {}
    for task, inputs in inputs_by_task.items():
        for name, change in changes(task, inputs).items():
            rows.setdefault(name, {})[str(task)] = inputs | change
    return rows


def main():
    tables = {table.__name__: table for table in (targets, paper, ablation, data, supervision)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora")
    parser.add_argument("table", choices=tables)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    rows = tables[options.table](options.corpora)
    seeds = range(options.seeds)
    # A run's name leaves out its table, so tables share the runs that they have alike.
    cells = {
        f"{row}, {column}, seed {seed}": {"preset": DEFAULT} | inputs | {"seed": seed}
        for seed in seeds
        for row, columns in rows.items()
        for column, inputs in columns.items()
    }
    results = run_cells(accuracy, cells, "build/accuracy", workers=options.workers)

    def mean(row, column, figure="dependency_accuracy_no_punctuation"):
        return statistics.fmean(results[f"{row}, {column}, seed {seed}"][figure] for seed in seeds)

    header = list(next(iter(rows.values())))
    figures = {row: [mean(row, column) for column in header] for row in rows}
    if options.table == "targets":
        extra = ["dependency_accuracy", "supertag_accuracy", "coverage", "changed"]
        header = ["No punctuation", "All tokens", "Supertags", "Coverage", "Trees changed"]
        figures = {
            row: figures[row] + [mean(row, "default", name) for name in extra] for row in rows
        }
    elif options.table != "paper":
        header.append("Mean")
        figures = {row: [*values, statistics.fmean(values)] for row, values in figures.items()}
    lines = [[row, *(f"{value:.1f}" for value in values)] for row, values in figures.items()]
    print(markdown_table(["", *header], lines))


if __name__ == "__main__":
    main()
