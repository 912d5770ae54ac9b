"""The paper's experiment: every system at every size of log, beside three references."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import torch

from ccgctx._util.errors import InputError
from ccgctx._util.files import StrPath, make_directory
from ccgctx._util.progress import Progress
from ccgctx.experiment.runner import run_cells
from ccgctx.feedback.data import Example
from ccgctx.feedback.experiment.report import Run, write_report
from ccgctx.feedback.experiment.simulator import simulate_feedback
from ccgctx.feedback.model import Model, check_device, evaluate, exact_matches
from ccgctx.feedback.settings import DEFAULT, REFERENCES, SYSTEMS, Design, Settings
from ccgctx.feedback.tokens import Form, tokenize
from ccgctx.feedback.training import (
    Start,
    Training,
    learn_from_log,
    load_encoder,
    retraining_epochs,
)
from ccgctx.words.encoder import Encoder

# The systems of one seed start from the same parsers, which `learn_from_log` leaves as they are.
_task_parser = lru_cache(maxsize=2)(Start.task_parser)
_second_parser = lru_cache(maxsize=2)(Start.second_parser)
_encoder = lru_cache(maxsize=1)(load_encoder)


@dataclass(frozen=True)
class Split:
    """Every row still has its gold parse, for scoring."""

    examples: list[Example]
    log: list[Example]
    held_out: list[Example]
    corrections: list[int]
    """For each row of a simulated log, how many corrections its feedback makes."""


def split_rows(rows: Sequence[Example], design: Design, seed: int) -> Split:
    """Fixed test and development rows, and a seed set and log that are drawn anew for each seed.

    Rows with one utterance stay together, or with one gold parse if they come with feedback:
    such corpora repeat their questions. If they come without, feedback is simulated.
    """
    has_feedback = any(row.predicted for row in rows)
    if has_feedback and not all(row.predicted for row in rows):
        raise InputError('either every row needs "predicted", or none, to simulate feedback')
    by_key: dict[Form, list[Example]] = defaultdict(list)
    for row in rows:
        by_key[tokenize((row.parse if has_feedback else row.utterance).casefold())].append(row)
    groups, log_rows = list(by_key.values()), max(design.log_sizes)
    needed = design.seed_rows + log_rows + design.test_rows + design.development_rows

    def take(wanted: int, share: float, rng: np.random.Generator) -> list[Example]:
        """`wanted` rows out of whole groups, of `share` rows in all, that no other part gets."""
        rng.shuffle(groups)
        taken: list[Example] = []
        while groups and len(taken) < max(wanted, share):
            taken += groups.pop()
        if len(taken) < wanted:
            raise InputError(
                f"the experiment needs {needed:,} rows, and more if they repeat, "
                f"but there are {len(rows):,}; ask for smaller parts"
            )
        return [taken[i] for i in rng.permutation(len(taken))[:wanted]]

    fixed, rng = np.random.default_rng(0), np.random.default_rng([seed, 1])
    test, development = (take(n, n, fixed) for n in (design.test_rows, design.development_rows))
    left = sum(map(len, groups))
    examples = take(design.seed_rows, left * design.seed_rows / (design.seed_rows + log_rows), rng)
    log = take(log_rows, left, rng)
    held_out = development if design.development else test
    if has_feedback:
        return Split(examples, log, held_out, [])
    first, second = simulate_feedback(examples, [*log, *held_out], seed)
    simulated = [row.example for row in second]
    corrections = [row.corrections for row in second[:log_rows]]
    return Split(
        [r.example for r in first], simulated[:log_rows], simulated[log_rows:], corrections
    )


def shuffle_feedback(rows: Sequence[Example], rng: np.random.Generator) -> list[Example]:
    """Give each corrected row another's feedback. Confirmations stay."""
    texts = [row.feedback for row in rows if not row.confirmed]
    rng.shuffle(texts)
    return [row if row.confirmed else replace(row, feedback=texts.pop()) for row in rows]


def train_system(
    split: Split,
    system: str,
    log_sizes: Sequence[int],
    settings: Settings,
    seed: int,
    device: str = "cpu",
    pretrained: str | Encoder | None = None,
) -> Iterator[Training]:
    """One system at each size of log. The sizes share the training on the seed set."""
    # Workers fill the cores, and a cell's result must not depend on how many there are.
    torch.set_num_threads(1)
    rng = np.random.default_rng([seed, 2])
    shuffled = system == "shuffled"
    examples = shuffle_feedback(split.examples, rng) if shuffled else split.examples
    trained_as = system if system in SYSTEMS else "full" if shuffled else "self-training"
    plain = tuple(Example(row.utterance, row.mentions, row.parse) for row in examples)
    start = Start(plain, settings, seed, device, _encoder(pretrained, plain, device))
    task_parser, second = _task_parser(start), None
    if trained_as == "full":
        # Simulated corrections would teach the control to obey feedback that it should ignore.
        own = replace(settings, simulated_rows=0) if shuffled else settings
        second = replace(start, examples=tuple(examples), settings=own).second_parser(
            task_parser, True
        )
    elif trained_as != "self-training":
        second = _second_parser(start, None, False)
    model = Model(trained_as, task_parser, second)
    for size in log_sizes:
        log = split.log[:size]
        if system == "seed-only":
            yield Training(model, [], [])
        elif system == "gold":
            own = replace(settings, seed_epochs=retraining_epochs(settings, len(plain) + size))
            parser = replace(start, examples=(*plain, *log), settings=own).task_parser()
            yield Training(Model(trained_as, parser), [], [])
        else:
            seen = shuffle_feedback(log, rng) if shuffled else log
            yield learn_from_log(model, examples, seen, seed=seed)


def run_system(
    split: Split, system: str, log_sizes: Sequence[int], seed: int, **options: Any
) -> list[Run]:
    """One cell of the grid."""
    trainings = train_system(split, system, log_sizes, seed=seed, **options)
    return [
        measure(training, split, split.log[:size], system, seed)
        for size, training in zip(log_sizes, trainings, strict=True)
    ]


def measure(training: Training, split: Split, log: list[Example], system: str, seed: int) -> Run:
    scores = evaluate(training.model, split.held_out)
    right = exact_matches(log, training.model.parse(log))
    run: Run = {
        "system": system,
        "seed": seed,
        "log_rows": len(log),
        "accuracy": scores["accuracy"],
        "log_accuracy": _percent(right),
    }
    if training.labels:
        gold = [tokenize(row.parse) for row in log]
        run["label_accuracy"] = _percent(
            [a == b for a, b in zip(training.labels, gold, strict=True)]
        )
        run["skipped"] = _percent([label is None for label in training.labels])
    if "correction_accuracy" in scores:
        run["correction_accuracy"] = scores["correction_accuracy"]
    counts = split.corrections[: len(log)]
    run["by_corrections"] = {
        str(count): _percent([r for r, c in zip(right, counts, strict=True) if c == count])
        for count in sorted(set(counts))
    }
    return run


def _percent(outcomes: Sequence[bool]) -> float:
    return 100 * sum(outcomes) / len(outcomes)


def run_experiment(
    rows: Sequence[Example],
    directory: StrPath,
    design: Design | None = None,
    *,
    systems: Sequence[str] = (*SYSTEMS, *REFERENCES),
    seeds: int = 3,
    settings: Settings = DEFAULT,
    pretrained: StrPath | None = None,
    device: str = "cpu",
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> str:
    """Write tables and plots to `directory`, and return the tables as Markdown.

    Finished cells are kept there, so a rerun does only what is left.
    """
    design = design or Design()
    if unknown := set(systems) - {*SYSTEMS, *REFERENCES}:
        raise InputError(f"unknown system {min(unknown)!r}")
    if scheduler is None:
        check_device(device)
    splits = [split_rows(rows, design, seed) for seed in range(seeds)]
    shared = {"log_sizes": sorted(set(design.log_sizes)), "settings": settings, "device": device}
    shared["pretrained"] = None if pretrained is None else str(pretrained)
    cells: dict[str, dict[str, Any]] = {
        f"{system} seed {seed}": {"split": split, "system": system, "seed": seed, **shared}
        for seed, split in enumerate(splits)
        for system in systems
    }
    folder = make_directory(directory)
    results = run_cells(
        run_system, cells, folder / "cells", workers=workers, scheduler=scheduler, progress=progress
    )
    runs = [run for cell in results.values() for run in cell]
    held_out = "Development" if design.development else "Test"
    return write_report(runs, folder, held_out, simulated=bool(splits[0].corrections))
