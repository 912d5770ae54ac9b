"""Training and `--format ud` beside UDPipe 1, in processor seconds on one thread.

    python benchmarks/ud_speed.py SHARED

docs/universal-dependencies.md describes SHARED, and how the times are taken.
"""

import gc
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from statistics import geometric_mean

import udpipe
from ud_trees import few_tasks, show, train_on, write

import ccgctx
from ccgctx.formats.conllu import read_conllu


def processor_seconds(call, *arguments) -> float:
    began = time.process_time()
    call(*arguments)
    return time.process_time() - began


def measure(trees: Path, raw: Path, test: Path, scratch: Path, repeats: int) -> list[float]:
    """Our words a second and UDPipe's; our seconds of training and UDPipe's."""
    model, output, peer = scratch / "model", scratch / "output.conllu", udpipe.Parser(trees)
    training = processor_seconds(lambda: train_on(trees, raw).save(model))
    ours, theirs = [], []
    for _ in range(repeats):
        parser = ccgctx.Parser.load(model)  # afresh, so that it remembers no word of the test
        write(parser, islice(read_conllu(trees), 1), output)  # part of the loading waits for this
        ours.append(processor_seconds(write, parser, read_conllu(test), output))
        theirs.append(processor_seconds(peer.write, test, output))
    words = sum(len(tree.words) for tree in read_conllu(test))
    return [words / min(ours), words / min(theirs), training, peer.training_seconds]


def speed(shared: Path, repeats: int = 3) -> None:
    gc.set_threshold(500_000)  # as the command line does
    rows = {}
    ccgctx.train({"word": "S"}, ["word"] * 9)  # so that the first task does not pay for the imports
    with tempfile.TemporaryDirectory() as folder:
        for _, trees, raw, test in few_tasks(shared):
            rows[trees.stem] = measure(trees, raw, test, Path(folder), repeats)
    rows["Geometric mean"] = list(map(geometric_mean, zip(*rows.values(), strict=True)))
    titles = ["Trees", "Words/s", "UDPipe", "Ratio", "Training, s", "UDPipe", "Ratio"]
    show(titles, [[name, *_cells(*figures)] for name, figures in rows.items()])


def _cells(rate, peer_rate, training, peer_training):
    rates = (f"{round(each, -2):,.0f}" for each in (rate, peer_rate))
    return *rates, rate / peer_rate, training, peer_training, f"{training / peer_training:.2f}"


if __name__ == "__main__":
    speed(Path(sys.argv[1]))
