"""Check our output with other people's readers: depccg's `read_auto` and udtools' `udeval`.

Usage: python benchmarks/interop.py MODEL GOLD

GOLD is a treebank with heads: derivations, or CoNLL-U. Exits with 1 if a reader disagrees with us.
"""

import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from depccg.tools.reader import read_auto

from ccgctx._util.files import text_output
from ccgctx.analysis.evaluation import score
from ccgctx.formats import write_analyses
from ccgctx.grammar.dictionary import word_key
from ccgctx.parser import Parser
from ccgctx.text.analysis import Analysis
from ccgctx.treebank import read_sentences, read_treebank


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


def check_udeval(analyses: list[Analysis], gold: str, folder: Path) -> bool:
    scores = score(read_sentences(gold), analyses)
    ours = round(scores.dependency_accuracy * scores.tokens / 100), scores.tokens
    if not gold.endswith(".conllu"):
        gold = save(list(read_treebank(gold)), folder / "gold.conllu")
    udeval = Path(sysconfig.get_path("scripts")) / "udeval"
    table = subprocess.check_output(
        [udeval, "--counts", gold, save(analyses, folder / "out.conllu")], text=True
    )
    row = next(line for line in table.splitlines() if line.startswith("UAS"))
    theirs = tuple(int(cell) for cell in row.split("|")[1:3])
    print("udeval: {:,} of {:,} heads right; ccgctx: {:,} of {:,}".format(*theirs, *ours))
    return theirs == ours


def main(model: str, gold: str) -> int:
    sentences = [list(sentence.words) for sentence in read_sentences(gold)]
    analyses = list(Parser.load(model).parse_many(sentences))
    with tempfile.TemporaryDirectory() as name:
        agreed = [check_depccg(analyses, Path(name)), check_udeval(analyses, gold, Path(name))]
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
