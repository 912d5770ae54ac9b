"""Time one `full` run, and batched sampling against a loop over the same examples.

    python benchmarks/feedback.py snips-two-intents.jsonl

The data is any file that `ccgctx feedback experiment` takes. Everything runs on one thread.
"""

import argparse
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from ccgctx import feedback
from ccgctx.feedback.experiment.runs import split_rows

SAMPLED_ROWS = 256


@contextmanager
def timed(name: str, cpu_seconds: dict[str, float]) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    cpu_seconds[name] = time.process_time() - cpu
    print(f"{name:<44}{time.perf_counter() - wall:8.2f} s wall{cpu_seconds[name]:8.2f} s CPU")


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data")
    rows = feedback.read_examples(arguments.parse_args().data)
    split = split_rows(rows, feedback.Design(development=True), seed=0)
    torch.set_num_threads(1)
    seconds: dict[str, float] = {}
    with timed(f"full, {len(split.examples)} seed and {len(split.log):,} log rows", seconds):
        model = feedback.train(split.examples, split.log).model

    parser, batch, rng = model.parsers[1], split.held_out[:SAMPLED_ROWS], np.random.default_rng(0)
    parser.sample(batch, 1, rng)  # so that neither side pays for encoding the text
    for draws in (model.settings.proposals, feedback.PRESETS["paper"].proposals):
        batched, loop = (
            f"{draws} draws for {len(batch)} rows, {way}" for way in ("batched", "loop")
        )
        with timed(batched, seconds):
            parser.sample(batch, draws, rng)
        with timed(loop, seconds):
            for row in batch:
                parser.sample([row], draws, rng)
        print(f"  batched is {seconds[loop] / seconds[batched]:.1f} times as fast")


if __name__ == "__main__":
    main()
