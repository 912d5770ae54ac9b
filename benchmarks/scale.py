"""Time and memory on large inputs, for docs/benchmarks.md.

python benchmarks/scale.py CORPORA
"""

import random
import sys
import tempfile
from pathlib import Path

from tasks import ENGLISH, ENGLISH_LARGE
from timing import command, train_command

import ccgctx
from ccgctx.experiment.tables import markdown_table


def write_large_vocabulary(root, dictionary_path, text_path):
    """200,000 words and 1,000 categories: the English data with made-up spellings added."""
    rng = random.Random(0)
    inputs = ENGLISH_LARGE.load(root, "test")
    dictionary = ccgctx.Dictionary(inputs["dictionary"])
    words, categories = list(dictionary), set(dictionary.categories)
    parts = dictionary.categories[:60]
    while len(categories) < 1_000:
        category = ccgctx.parse_category(f"({rng.choice(parts)})/({rng.choice(parts)})")
        categories.add(category)
        dictionary.add(rng.choice(words), category)
    for number in range(100_000 - len(words)):
        word = rng.choice(words)
        dictionary.update({f"{number}{word}": dictionary[word]})
    with dictionary_path.open("w", encoding="utf-8") as stream:
        ccgctx.write_dictionary(dictionary, stream)
    # Every fourth token becomes a new unknown word.
    lines, unknown = [], 0
    while unknown < 100_000:
        tokens = list(rng.choice(inputs["sentences"]))
        for place in range(0, len(tokens), 4):
            unknown += 1
            tokens[place] = f"x{unknown}{tokens[place]}"
        lines.append(" ".join(tokens))
    text_path.write_text("\n".join(lines), "utf-8")


def measurements(root, scratch):
    dictionary, text, _ = ENGLISH.files(root)
    model, large = scratch / "model", scratch / "large.txt"
    yield "Train, ud-en 25k", train_command(dictionary, text, model)
    short = [line for line in text.read_text("utf-8").splitlines() if len(line.split()) <= 4]
    for lines in (100_000, 1_000_000):
        large.write_text("\n".join((short * (lines // len(short) + 1))[:lines]), "utf-8")
        options = "--tokenized", "--format", "auto", "--threads", 2
        yield f"Parse {lines:,} short lines", command("parse", model, large, *options)
    large.write_text(text.read_text("utf-8") * 10, "utf-8")
    yield "Train on ten copies of the text", train_command(dictionary, large, model)
    write_large_vocabulary(root, scratch / "large.tsv", large)
    for preset, sweeps in (("default", []), ("paper", ["--burn-in", 1, "--sweeps", 1])):
        cost = train_command(scratch / "large.tsv", large, model, "--preset", preset, *sweeps)
        yield (
            f"Train, 200,000 words, 1,000 categories, {preset}" + ", 2 sweeps" * bool(sweeps),
            cost,
        )


def main(root):
    with tempfile.TemporaryDirectory() as folder:
        rows = [
            (name, f"{cost.seconds:.1f} s", f"{cost.megabytes:,.0f} MB")
            for name, cost in measurements(root, Path(folder))
        ]
    print(markdown_table(["", "Time", "Peak memory"], rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
