"""Time one `full` run, the turns of a chat, and batched sampling against a loop.

    python benchmarks/feedback.py snips-two-intents.jsonl

The data is any file that `ccgctx feedback experiment` takes. Everything runs on one thread.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch

from ccgctx import feedback
from ccgctx.feedback.experiment.runs import split_rows

SAMPLED_ROWS = 256
CHAT_ROWS = 50


@contextmanager
def timed(name: str, cpu_seconds: dict[str, float]) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    cpu_seconds[name] = time.process_time() - cpu
    print(f"{name:<44}{time.perf_counter() - wall:8.2f} s wall{cpu_seconds[name]:8.2f} s CPU")


def time_chat(model: feedback.Model, rows: list[feedback.Example]) -> None:
    """From each line typed to the next prompt, with the write to the log."""
    turns = iter([turn for row in rows for turn in (row.utterance, "no, " + row.feedback, "yes")])
    wall, cpu = [], []

    def ask(prompt: str) -> str:
        wall.append(time.perf_counter())
        cpu.append(time.process_time())
        if (turn := next(turns, None)) is None:
            raise EOFError
        return turn

    with tempfile.TemporaryDirectory() as folder:
        feedback.chat(model, Path(folder) / "log.jsonl", ask, lambda _: None)
    for clock, times in (("wall", wall), ("CPU", cpu)):
        for name, some in zip(("parse", "revise"), np.diff(times).reshape(-1, 3).T, strict=False):
            print(f"chat, {name}: median {np.median(some):.3f}, longest {max(some):.3f} s {clock}")


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data")
    arguments.add_argument("--pretrained", metavar="NAME")
    options = arguments.parse_args()
    rows = feedback.read_examples(options.data)
    split = split_rows(rows, feedback.Design(development=True), seed=0)
    torch.set_num_threads(1)
    seconds: dict[str, float] = {}
    with timed(f"full, {len(split.examples)} seed and {len(split.log):,} log rows", seconds):
        model = feedback.train(split.examples, split.log, pretrained=options.pretrained).model
    time_chat(model, split.held_out[:CHAT_ROWS])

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
