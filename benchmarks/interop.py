"""Check our output with other people's readers: depccg, UD's scorer and validator, and Boxer.

Exits with 1 if one of them disagrees with us, or refuses what we write.
"""

import argparse
import re
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from depccg.tools.reader import read_auto

from ccgctx._util.files import text_output
from ccgctx._util.limits import MAX_SENTENCE_TOKENS
from ccgctx.analysis.evaluation import score
from ccgctx.formats.output import write_analyses
from ccgctx.grammar.dictionary import word_key
from ccgctx.parser import Parser
from ccgctx.text.analysis import Analysis
from ccgctx.text.surface import surface_forms
from ccgctx.treebank import read_input, read_treebank

SCRIPTS = Path(sysconfig.get_path("scripts"))
BOXER_TARGET = 0.99


def save(analyses: list[Analysis], path: Path) -> str:
    with text_output(path) as stream:
        write_analyses(analyses, stream, path.suffix[1:])
    return str(path)


def depccg_columns(tree) -> tuple[list[str], list[str], list[int]]:
    """Words, supertags and heads as depccg sees them, the heads from our head marks."""
    words, supertags, heads = [], [], []

    def visit(node) -> int:
        if node.is_leaf:
            words.append(word_key(node.word))
            supertags.append(str(node.cat))
            heads.append(0)
            return len(words)
        found = [visit(child) for child in node.children]
        head, *dependents = found if node.is_unary or node.head_is_left else found[::-1]
        for dependent in dependents:
            heads[dependent - 1] = head
        return head

    visit(tree)
    return words, supertags, heads


def check_depccg(analyses: list[Analysis], folder: Path) -> bool:
    same = 0
    for analysis, read in zip(
        analyses, read_auto(save(analyses, folder / "out.auto")), strict=True
    ):
        words, supertags, heads = analysis.derivation.columns()
        # depccg drops every backslash from a word.
        words = [word_key(word).replace("\\", "") for word in words]
        same += depccg_columns(read.tree) == (words, [tag.text for tag in supertags], heads)
    print(f"depccg: the same words, supertags and heads in {same:,} of {len(analyses):,} sentences")
    return same == len(analyses)


def check_udeval(analyses: list[Analysis], gold: list[Analysis], folder: Path) -> bool:
    scores = score(gold, analyses)
    ours = round(scores.dependency_accuracy * scores.tokens / 100), scores.tokens
    files = save(gold, folder / "gold.conllu"), save(analyses, folder / "out.conllu")
    table = subprocess.check_output([SCRIPTS / "udeval", "--counts", *files], text=True)
    row = next(line for line in table.splitlines() if line.startswith("UAS"))
    theirs = tuple(int(cell) for cell in row.split("|")[1:3])
    print("udeval: {:,} of {:,} heads right; ccgctx: {:,} of {:,}".format(*theirs, *ours))
    return theirs == ours


def check_validator(parser: Parser, gold: str, language: str, folder: Path) -> bool:
    """Parses of the treebank itself, and of its sentences as running text."""
    text = folder / "raw.txt"
    lines = (each.text or " ".join(surface_forms(each)[0]) for each in read_input(gold))
    text.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    passed = True
    for label, source in (("treebank", gold), ("text", text)):
        sentences = read_input(source, parser.split)
        fitting = (each for each in sentences if len(each.words) <= MAX_SENTENCE_TOKENS)
        output = save(list(parser.parse_many(fitting)), folder / "validated.conllu")
        command = [SCRIPTS / "udvalidate", "--lang", language, "--level", "2", output]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        verdict = result.stderr.strip() if result.returncode else "passed"
        print(f"UD validator, level 2, {label} as input: {verdict}")
        passed &= not result.returncode
    return passed


def ask_boxer(label: str, analyses: list[Analysis], boxer: str, folder: Path) -> float:
    """The share that Boxer accepts. It builds no meaning if its lexicon lacks a word's category."""
    path = save(analyses, folder / "out.prolog")

    def run(*options: str) -> str:
        command = [boxer, "--input", path, *options]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    # Asked for derivations, it prints those whose every step it could check.
    accepted = len(re.findall(r"^der\(", run("--semantics", "der"), re.MULTILINE))
    meanings = len(re.findall(r"^sem\(", run(), re.MULTILINE))
    total = len(analyses)
    print(
        f"Boxer, {label}: of {total:,}, accepts {accepted:,} ({accepted / total:.1%}) "
        f"and builds a meaning for {meanings:,} ({meanings / total:.1%})"
    )
    return accepted / total


def check_boxer(analyses: list[Analysis], gold: list[Analysis], boxer: str, folder: Path) -> bool:
    ask_boxer("gold derivations", gold, boxer, folder)
    sound = [analysis for analysis in analyses if not analysis.fallback]
    return ask_boxer("parses without a fallback", sound, boxer, folder) >= BOXER_TARGET


def main() -> int:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("model")
    options.add_argument("gold", help="a treebank with heads: derivations, or CoNLL-U")
    options.add_argument("--language", default="en", help="its code, for the UD validator")
    options.add_argument("--boxer", help="the path of a Boxer that has been built")
    arguments = options.parse_args()
    parser, gold = Parser.load(arguments.model), arguments.gold
    trees = list(read_treebank(gold))
    analyses = list(parser.parse_many(trees))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        agreed = [
            check_depccg(analyses, folder),
            check_udeval(analyses, trees, folder),
            check_validator(parser, gold, arguments.language, folder),
        ]
        if arguments.boxer:
            agreed.append(check_boxer(analyses, trees, arguments.boxer, folder))
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
