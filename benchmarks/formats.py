"""Processor time to read a treebank, to write each format, and to refuse input past each limit.

Usage: python benchmarks/formats.py TREEBANK.auto [MODEL]

With a model, its parses are what is written, and writing is compared with parsing.
"""

import io
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ccgctx._util import limits
from ccgctx.formats.output import OUTPUT_FORMATS, write_analyses
from ccgctx.treebank import read_treebank

MEMORY_CAP = 1 << 30


def seconds(job: Callable[[], object]) -> float:
    """The least processor time of three runs."""
    times = []
    for _ in range(3):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def time_formats(treebank: str, model: str | None) -> None:
    analyses = list(read_treebank(treebank))
    sentences = [analysis.derivation.words() for analysis in analyses]
    scale = 100_000 / sum(map(len, sentences))
    print("Seconds for 100,000 tokens")
    print(f"  {'read':<16}{scale * seconds(lambda: list(read_treebank(treebank))):6.2f}")
    if model:
        from ccgctx.parser import Parser

        parser = Parser.load(model)
        analyses = list(parser.parse_many(sentences, threads=1))
        parsing = seconds(lambda: list(parser.parse_many(sentences, threads=1)))
        print(f"  {'parse':<16}{scale * parsing:6.2f}")
    for name in OUTPUT_FORMATS:
        writing = seconds(partial(write_analyses, analyses, io.StringIO(), name))
        share = f"  {writing / parsing:4.0%} of parsing" if model else ""
        print(f"  write {name:<10}{scale * writing:6.2f}{share}")


def time_refusals(folder: Path) -> None:
    longest = limits.MAX_LINE_CHARACTERS
    files = {
        "line.auto": "x" * (longest + 1),
        "depth.auto": "(<T N 0 1> " * (longest // 11),
        "depth.pl": "ccg(1, " + "lx(n, n, " * (longest // 10),
        "depth.jsonl": "[" * longest,
        "nesting.tsv": "a\t" + "(" * limits.MAX_CATEGORY_CHARACTERS,
        "length.tsv": "a\t" + "N/" * (longest // 2 - 1),
        "categories.tsv": "".join(f"a\tN{number}\n" for number in range(100_000)),
        "lines.tsv": "".join(f"w{n}\tN\n" for n in range(2 * limits.MAX_DICTIONARY_ENTRIES)),
        "entries.tsv": "".join(
            f"w{n}\tN\tNP\tN/N\tS\tPP\n" for n in range(limits.MAX_DICTIONARY_ENTRIES // 5 + 1)
        ),
    }
    print(f"Seconds to refuse, start-up included, in {MEMORY_CAP >> 20} MB")
    for name, text in files.items():
        (folder / name).write_text(text)
        reader = "read_dictionary" if name.endswith(".tsv") else "read_treebank"
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        result = subprocess.run(
            [sys.executable, "-c", f"from ccgctx import *; list({reader}({name!r}))"],
            cwd=folder,
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP)),
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        spent = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        kind, _, message = result.stderr.strip().rpartition("\n")[2].partition(": ")
        if not kind.endswith("InputError"):
            sys.exit(f"{name} was not refused cleanly: {kind}")
        print(f"  {name:<16}{spent:6.2f}  {message.rpartition(': ')[2]}")


def main(treebank: str, model: str | None = None) -> None:
    time_formats(treebank, model)
    with tempfile.TemporaryDirectory() as folder:
        time_refusals(Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
