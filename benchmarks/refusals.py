"""Processor time to refuse input past each limit.

python benchmarks/refusals.py
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from ccgctx._util import limits

MEMORY_CAP = 1 << 30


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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        time_refusals(Path(scratch))
