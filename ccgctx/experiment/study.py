"""The paper's study: dictionary sizes by context settings by seeds."""

import itertools
from collections.abc import Sequence
from contextlib import suppress

from ccgctx._util.errors import InputError
from ccgctx._util.files import StrPath, check_writable, make_directory
from ccgctx._util.limits import short_enough
from ccgctx._util.progress import Progress
from ccgctx.analysis.evaluation import evaluate
from ccgctx.experiment.plots import PlotUnavailableError
from ccgctx.experiment.results import METRICS, Results, Setting, size_label
from ccgctx.experiment.runner import run_cells
from ccgctx.experiment.splits import Splits
from ccgctx.experiment.tables import save_text
from ccgctx.grammar.dictionary import Dictionary
from ccgctx.learn import train
from ccgctx.settings import CONTEXTS, Settings
from ccgctx.text.sentence import Sentence
from ccgctx.treebank import extract_dictionary


def run_experiment(
    splits: Splits,
    directory: StrPath,
    *,
    sizes: Sequence[int] = (),
    contexts: Sequence[str] = CONTEXTS,
    presets: Sequence[str] = ("default",),
    seeds: int = 3,
    burn_in: int | None = None,
    sweeps: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Results:
    """Train and evaluate a parser for every preset, context setting, size and seed.

    Writes `table.md`, `table.csv` and, if matplotlib is installed, `plot.svg` in `directory`.
    Finished runs are kept there too, so a rerun does only the rest. `workers`, `scheduler` and
    `progress` are those of `run_cells`.
    """
    if not (contexts and presets and seeds >= 1):
        raise InputError("an experiment needs at least one preset, context setting and seed")
    dictionaries = {size: extract_dictionary(splits.source, size) for size in _sizes(splits, sizes)}
    settings = list(itertools.starmap(Setting, itertools.product(presets, contexts, dictionaries)))
    # Without their file names, so that moving the data does not discard finished cells.
    test = [
        Sentence(gold.words, gold.supertags, gold.heads, derivation=gold.derivation)
        for gold in splits.test
    ]
    raw = list(short_enough(splits.raw))
    cells = {
        _cell_name(setting, seed): {
            "dictionary": dictionaries[setting.size],
            "raw": raw,
            "test": test,
            "settings": Settings.of(setting.preset).with_options(
                context=setting.context, burn_in=burn_in, sweeps=sweeps, seed=seed
            ),
        }
        for seed in range(seeds)
        for setting in settings
    }
    folder = make_directory(directory)
    for name in ("table.md", "table.csv", "plot.svg"):
        check_writable(folder / name)
    scores = run_cells(
        run_cell, cells, folder / "cells", workers=workers, scheduler=scheduler, progress=progress
    )
    results = Results(
        {
            each: {seed: scores[_cell_name(each, seed)] for seed in range(seeds)}
            for each in settings
        },
        raw_tokens=sum(map(len, raw)),
        test_tokens=sum(len(gold.words) for gold in test),
    )
    save_text(folder / "table.md", results.markdown())
    save_text(folder / "table.csv", results.csv())
    with suppress(PlotUnavailableError):
        results.plot(folder / "plot.svg")
    return results


def run_cell(
    dictionary: Dictionary,
    raw: Sequence[Sequence[str]],
    test: Sequence[Sentence],
    settings: Settings,
) -> dict[str, float]:
    """Train and score on one thread, since the cells themselves fill the cores."""
    scores = evaluate(train(dictionary, raw, preset=settings, threads=1), test, threads=1)
    return {metric: getattr(scores, metric) for metric in METRICS}


def _sizes(splits: Splits, wanted: Sequence[int]) -> list[int]:
    available = sum(len(sentence.words) for sentence in splits.source)
    # A source that was cut at the end of a sentence falls just short of its round size.
    largest = available * 1.01
    for size in wanted:
        if not 0 < size <= largest:
            raise InputError(
                f"cannot draw a dictionary from {size:,} tokens: its source has {available:,}"
            )
    sizes = wanted or [size for size in splits.sizes if size <= largest] or [available]
    return sorted(sizes, reverse=True)


def _cell_name(setting: Setting, seed: int) -> str:
    return f"{setting.preset} {setting.context} {size_label(setting.size)} seed {seed}"
