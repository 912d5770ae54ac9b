"""Check the semantics of a treebank's parses: their cost, and that other tools read them.

depccg and lxml are used if they can be imported. Exits with 1 if a check fails.
"""

import argparse
import io
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch
from xml.etree import ElementTree

from nltk.sem.logic import Expression

import ccgctx

REPEATS = 5
MOST_ADDED = 0.25


def written(analyses, format: str) -> str:
    stream = io.StringIO()
    ccgctx.write_analyses(analyses, stream, format)
    return stream.getvalue()


def check_cost(parser: ccgctx.Parser, sentences: list[list[str]]) -> bool:
    def seconds() -> float:
        start = time.process_time()
        written(parser.parse_many(sentences, threads=1), "jsonl")
        return time.process_time() - start

    with_them, without = [], []
    for _ in range(REPEATS):
        with_them.append(seconds())
        with patch("ccgctx.formats.jsonl.dependencies", lambda _: ()):
            without.append(seconds())
    added = min(with_them) / min(without) - 1
    print(f"Dependencies add {added:.0%} to the CPU time of parsing to JSON Lines")
    return added <= MOST_ADDED


def check_forms(analyses: list[ccgctx.Analysis]) -> bool:
    lines = written(analyses, "logic").splitlines()
    closed = sum(not Expression.fromstring(line).free() for line in lines)
    print(f"NLTK: reads a formula with no free variable for {closed:,} of {len(analyses):,}")
    return closed == len(analyses)


def check_depccg(analyses: list[ccgctx.Analysis], folder: Path) -> bool:
    from depccg.tools.reader import read_jigg_xml, read_xml

    def ours(node):
        return node.category.text, [*map(ours, node.children)] or node.word

    def theirs(node):
        below = node.word if node.is_leaf else [*map(theirs, node.children)]
        return str(node.cat).replace("=true", "").replace("[nb]", ""), below

    passed = True
    for format, read in (("xml", read_xml), ("jigg", read_jigg_xml)):
        (folder / format).write_text(written(analyses, format), "utf-8")
        pairs = zip(analyses, read(str(folder / format)), strict=True)
        same = sum(ours(analysis.derivation) == theirs(each.tree) for analysis, each in pairs)
        print(f"depccg: the same tree from {format} for {same:,} of {len(analyses):,}")
        passed &= same == len(analyses)
    return passed


def ask_ccg2lambda(label: str, analyses, python: str, home: Path, folder: Path) -> int:
    source, result = folder / "in.xml", folder / "out.xml"
    source.write_text(written(analyses, "jigg"), "utf-8")
    templates = home / "en" / "semantic_templates_en_emnlp2015.yaml"
    command = [python, home / "scripts" / "semparse.py", source, templates, result]
    subprocess.run([*command, "--arbi-types", "--ncores", "1"], check=True, capture_output=True)
    outcomes = [each.get("status") for each in ElementTree.parse(result).iter("semantics")]
    print(f"ccg2lambda, {label}: a formula for {outcomes.count('success'):,} of {len(analyses):,}")
    return outcomes.count("success")


def main() -> int:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("model")
    options.add_argument("gold")
    options.add_argument("--ccg2lambda", type=Path, help="its folder")
    options.add_argument("--python", default=sys.executable, help="one that runs ccg2lambda")
    arguments = options.parse_args()
    parser, gold = ccgctx.Parser.load(arguments.model), list(ccgctx.read_treebank(arguments.gold))
    sentences = [list(analysis.sentence.words) for analysis in gold]
    analyses = list(parser.parse_many(sentences))
    passed = [check_cost(parser, sentences), check_forms(analyses)]
    with tempfile.TemporaryDirectory() as name:
        if find_spec("depccg"):
            passed.append(check_depccg(analyses, Path(name)))
        if arguments.ccg2lambda:
            tool = arguments.python, arguments.ccg2lambda, Path(name)
            ask_ccg2lambda("gold derivations", gold, *tool)
            passed.append(ask_ccg2lambda("parses", analyses, *tool) > 0)
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
