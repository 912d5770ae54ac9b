"""The speed tables of docs/benchmarks.md. Run it on an idle machine.

python benchmarks/speed.py CORPORA [--against REVISION] [--only PART...]
"""

import argparse
import compileall
import select
import signal
import subprocess
import tempfile
import time
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import chart_speed
import scale
import survey
from tasks import ENGLISH, PMB, SHORT
from timing import ROOT, THIS, THREADS, Build, show, show_side_by_side, side_by_side

PATIENCE = 5
"""Seconds to wait for an answer, or for a command to stop."""
RELEASE = "8191a7b"
AUTHORS = {PMB: (77.9, 3.46), SHORT[0]: (223.7, 2.34), SHORT[2]: (114.6, 1.39)}
"""Seconds to train and evaluate: the authors' code, and `RELEASE` in the same run."""


def paper_figures(root, scratch, build):
    model = scratch / f"{build.name}.paper"
    for task in AUTHORS:
        dictionary, text, gold = files = task.files(root)
        training = build.train(dictionary, text, model, "--preset", "paper").seconds
        evaluating = build.command("evaluate", model, gold, "--threads", THREADS).seconds
        *through_api, heads = build.call("train_and_evaluate", *files, "paper", THREADS)
        yield f"{task}, commands, s", training + evaluating
        yield f"{task}, API, s", sum(through_api)
        yield f"{task}, heads, %", heads


def paper(root, scratch, builds, repeats):
    rows = side_by_side(builds, partial(paper_figures, root, scratch), repeats)
    show_side_by_side("Train and evaluate, paper preset", builds, rows)
    if builds[-1].name == RELEASE:
        table = []
        for task, (authors, release) in AUTHORS.items():
            [(ours, theirs)] = [row[1:] for row in rows if row[0] == f"{task}, commands, s"]
            table.append([str(task), authors, ours, authors / release * theirs / ours])
        show(["", "Authors, s", "ccgctx, s", "Ratio"], table)


def training_figures(root, scratch, build):
    dictionary, text, _ = ENGLISH.files(root)
    cost = build.train(dictionary, text, model := scratch / f"{build.name}.model")
    yield f"{ENGLISH}, s", cost.seconds
    yield f"{ENGLISH}, memory, MB", cost.megabytes
    yield f"{ENGLISH}, model, MB", model.stat().st_size / 1e6
    yield f"{PMB}, s", build.train(*PMB.files(root)[:2], scratch / "other").seconds


def parsing_figures(scratch, build):
    model, text = scratch / f"{build.name}.model", scratch / "test.txt"
    parse = "parse", model, "--threads", THREADS
    yield "Cold start and one sentence, s", build.command(*parse, scratch / "one.txt").seconds
    yield "A file of raw text, s", build.command(*parse, text).seconds
    options = "--tokenized", "--format", "auto"
    yield "A tokenised file to auto, s", build.command(*parse, text, *options).seconds
    start = time.perf_counter()
    with build.start("-m", "ccgctx", *parse, *options, **_pipes("stdin", "stdout")) as process:
        process.communicate(text.read_bytes())
    yield "The same through pipes, s", time.perf_counter() - start
    whole, one = build.call("parse", model, text, THREADS)
    yield "parse_many, s", whole
    yield "parse, one sentence, ms", 1_000 * one


def response_figures(scratch, build):
    """`None` stands for longer than `PATIENCE`."""
    parse = "-m", "ccgctx", "parse", scratch / f"{build.name}.model", "--format", "jsonl"
    with build.start(*parse, bufsize=0, **_pipes("stdin", "stdout")) as process:
        waits = []
        for line in (scratch / "test.txt").read_bytes().splitlines(keepends=True)[:101]:
            start = time.perf_counter()
            process.stdin.write(line)
            if not select.select([process.stdout], [], [], PATIENCE)[0]:
                break
            while not process.stdout.read(1 << 20).endswith(b"\n"):
                pass
            waits.append(time.perf_counter() - start)
        process.kill()
    yield "Answer to a line through a pipe, ms", 10 * sum(waits[1:]) if waits else None
    quiet = dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
    # A shell's background job would otherwise inherit a deaf ear.
    hear = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    arguments = *parse, scratch / "test.txt", "--nbest", 1_000
    with build.start(*arguments, preexec_fn=hear, **quiet) as process:
        time.sleep(2)
        start = time.perf_counter()
        process.send_signal(signal.SIGINT)
        try:
            process.wait(PATIENCE)
            yield "Ctrl-C during --nbest 1000, s", time.perf_counter() - start
        except subprocess.TimeoutExpired:
            process.kill()
            yield "Ctrl-C during --nbest 1000, s", None


def default(root, scratch, builds, repeats):
    lines = [" ".join(gold.words) + "\n" for gold in ENGLISH.load(root, "test")["gold"]]
    (scratch / "test.txt").write_text("".join(lines), "utf-8")
    (scratch / "one.txt").write_text(lines[0], "utf-8")
    rows = side_by_side(builds, partial(training_figures, root, scratch), repeats)
    show_side_by_side("Train, default", builds, rows)
    rows = side_by_side(builds, partial(parsing_figures, scratch), repeats + 2)
    rows += side_by_side(builds, partial(response_figures, scratch))
    show_side_by_side(f"Parse the {len(lines):,} ud-en test sentences, default", builds, rows)


def threads(root, scratch, builds, repeats):
    """Of this build alone, through the API."""
    dictionary, text, _ = ENGLISH.files(root)
    THIS.train(dictionary, text, model := scratch / "threads.model")

    def figures(count):
        for preset, task in (("default", ENGLISH), ("paper", PMB)):
            taken = THIS.call("train_and_evaluate", *task.files(root), preset, count)[0]
            yield f"Train, {preset}, {task}", taken
        yield f"Parse the raw text of {ENGLISH}", THIS.call("parse", model, text, count)[0]

    rows = side_by_side([1, THREADS], figures, min(repeats, 2))
    titles = ["Threads", "One, s", "Two, s", "Ratio"]
    show(titles, [[name, one, two, one / two] for name, one, two in rows])


def _pipes(*names):
    return dict.fromkeys(names, subprocess.PIPE)


def _elsewhere(module, needs):
    """A part that is a script of its own, and is left out if a package that it needs is missing."""

    def part(root, scratch, builds, repeats):
        if find_spec(needs):
            import_module(module).speed(root.resolve().parent, repeats)
        else:
            print(f"{module}.py needs {needs}, which is not installed.\n")

    return part


PARTS = {
    "paper": paper,
    "default": default,
    "threads": threads,
    "chart": lambda root, *_: chart_speed.speed(root),
    "scale": lambda root, scratch, builds, _: scale.scale(root, scratch, builds),
    "survey": lambda root, *_: survey.survey(root),
    "udpipe": _elsewhere("ud_speed", "ufal"),
    "encoder": _elsewhere("encoder_speed", "transformers"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--against", metavar="REVISION", help="a git revision to run beside this")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    compileall.compile_dir(ROOT / "ccgctx", quiet=1)  # as pip does on installing
    builds = [THIS, Build.of(given.against)] if given.against else [THIS]
    with tempfile.TemporaryDirectory() as folder:
        for name in given.only:
            PARTS[name](given.corpora, Path(folder), builds, given.repeats)


if __name__ == "__main__":
    main()
