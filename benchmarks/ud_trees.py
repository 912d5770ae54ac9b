"""UD trees out: the round trip, few trees against UDPipe, a dictionary alone, and UD's own tools.

    python benchmarks/ud_trees.py SHARED [--pretrained FacebookAI/xlm-roberta-base]

SHARED holds the folders `conllu` and `typed`; docs/universal-dependencies.md describes them. Exits
with 1 if a target is missed, or if UD's validator or scorer disagrees with us.
"""

import argparse
import subprocess
import sys
import sysconfig
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean

import udpipe
from encoders import keeping_encoder

import ccgctx
from ccgctx._util.files import text_output
from ccgctx.experiment.tables import markdown_table
from ccgctx.formats.conllu import read_conllu
from ccgctx.ud import convert

SCRIPTS = Path(sysconfig.get_path("scripts"))
TESTS = {
    "en": "en_ewt-ud-test.conllu",
    "it": "it_partut-ud-test.conllu",
    "zh": "zh_gsd-ud-test.conllu",
    "hi": "hi_pud-last-200.conllu",
}
ROUND_TRIP, LEAD_OVER_UDPIPE = 97, 4
PLAIN_NETWORK = 77.84, 71.73
"""The mean UAS and LAS, on the same eight tasks, of head selection on frozen XLM-R alone."""
TYPED, TYPED_WITH_ENCODER = 63, 72


def round_trip(root: Path) -> bool:
    """From the bare derivation, with no tags. A sentence that is left out counts as wrong."""
    rows = []
    for path in sorted((root / "conllu").rglob("*.conllu")):
        trees = list(read_conllu(path))
        conversion, right = convert(trees), 0
        for analysis in conversion.analyses:
            heads = ccgctx.ud_tree(ccgctx.Analysis(analysis.derivation)).heads
            right += sum(a == b for a, b in zip(heads, analysis.sentence.heads, strict=True))
        share = 100 * right / sum(len(tree.words) for tree in trees)
        rows.append([path.stem, len(trees), conversion.lifted, len(conversion.left_out), share])
    show(["Treebank", "Sentences", "With lifted words", "Left out", "Heads returned"], rows)
    return min(row[-1] for row in rows) >= ROUND_TRIP


def few_tasks(root: Path):
    """The language, trees, raw text and test file of each."""
    few = root / "conllu" / "few"
    for language, name in TESTS.items():
        for size in (50, 200):
            trees, raw = few / f"{language}-{size}.conllu", few / f"{language}-raw.txt"
            yield language, trees, raw, root / "conllu" / name


def train_on(trees: Path, raw: Path, **options):
    sentences = [words for _, words in ccgctx.read_text(raw)]
    gold = ccgctx.read_treebank(trees, left_out=Counter())
    return ccgctx.train({}, sentences, trees=gold, threads=1, **options)


def few_trees(root: Path, encoder, seed: int) -> bool:
    rows, leads, agreed = [], [], True
    for language, trees, raw, test in few_tasks(root):
        parser = train_on(trees, raw, pretrained=encoder, seed=seed)
        ours, is_sound = checked_scores(parser, test, language)
        output = udpipe.STORE / "output.conllu"
        udpipe.Parser(trees).write(test, output)
        theirs = ccgctx.score(read_conllu(test), read_conllu(output))
        rows.append([trees.stem, ours.uas, ours.las, ours.upos_accuracy, theirs.uas, theirs.las])
        leads += ours.uas - theirs.uas, ours.las - theirs.las
        agreed &= is_sound
    means = [mean(row[column] for row in rows) for column in range(1, 6)]
    show(["Trees", "UAS", "LAS", "UPOS", "UDPipe UAS", "LAS"], [*rows, ["Mean", *means]])
    is_ahead = not encoder or (means[0] > PLAIN_NETWORK[0] and means[1] > PLAIN_NETWORK[1])
    return agreed and is_ahead and min(leads) >= LEAD_OVER_UDPIPE


def dictionary_alone(root: Path, encoder, seed: int) -> bool:
    folder = root / "typed"
    parser = ccgctx.train(
        ccgctx.read_dictionary(folder / "es-dictionary.csv"),
        lambda tokenizer: ccgctx.read_input(folder / "es-raw.txt", tokenizer),
        pretrained=encoder,
        seed=seed,
        threads=1,
    )
    scores, is_sound = checked_scores(parser, folder / "es_gsd-ud-test.conllu", "es")
    show(["Sheet", "UAS", "LAS", "UPOS"], [["es", scores.uas, scores.las, scores.upos_accuracy]])
    return is_sound and scores.uas >= (TYPED_WITH_ENCODER if encoder else TYPED)


def checked_scores(parser, test: Path, language: str):
    """The scores, and whether UD's tools agree."""
    scores = ccgctx.evaluate(parser, read_conllu(test), threads=1)
    with tempfile.TemporaryDirectory() as folder:
        output, from_text = Path(folder, "words.conllu"), Path(folder, "text.conllu")
        write(parser, read_conllu(test), output)
        write(parser, [tree.text for tree in read_conllu(test)][:200], from_text)
        table = subprocess.check_output([SCRIPTS / "udeval", "-v", test, output], text=True)
        f1 = {
            row[0].strip(): row[3]
            for row in (line.split("|") for line in table.splitlines())
            if row[3:]
        }
        ours = {"UAS": scores.uas, "LAS": scores.las, "UPOS": scores.upos_accuracy}
        problems = [
            f"udeval's {name} is {f1[name].strip()}, and ours {figure:.2f}"
            for name, figure in ours.items()
            if abs(float(f1[name]) - figure) > 0.006
        ]
        for path in (output, from_text):
            command = [SCRIPTS / "udvalidate", "--lang", language, "--level", "2", path]
            result = subprocess.run(command, capture_output=True, text=True, check=False)
            problems += [result.stderr[-2_000:]] * bool(result.returncode)
    print(f"{test.name}: {'; '.join(problems) or 'valid, and udeval agrees'}", flush=True)
    return scores, not problems


def write(parser, sentences, path: Path) -> None:
    with text_output(path) as stream:
        ccgctx.write_analyses(parser.parse_many(sentences, threads=1), stream, "ud")


def show(titles, rows) -> None:
    cells = [[f"{cell:.1f}" if isinstance(cell, float) else cell for cell in row] for row in rows]
    print(markdown_table(titles, cells), end="\n\n", flush=True)


def main() -> int:
    parts = ("round-trip", "few", "typed")
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("root", type=Path)
    options.add_argument("--only", choices=parts, action="append")
    options.add_argument("--pretrained", metavar="NAME")
    options.add_argument("--seed", type=int, default=0)
    arguments = options.parse_args()
    root, seed, chosen = arguments.root, arguments.seed, arguments.only or parts
    encoder = arguments.pretrained and keeping_encoder(arguments.pretrained)
    met = [
        "round-trip" not in chosen or round_trip(root),
        "few" not in chosen or few_trees(root, encoder, seed),
        "typed" not in chosen or dictionary_alone(root, encoder, seed),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
