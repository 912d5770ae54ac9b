"""Time, memory and model size as the categories and the text grow. speed.py runs it."""

import random
from functools import partial
from itertools import accumulate

from tasks import ENGLISH, ITALIAN
from timing import THIS, THREADS, show_side_by_side, side_by_side

import ccgctx

TOKENS = 13_000


def write_categories(root, count, path):
    """The English dictionary, with made-up categories until it has `count`."""
    rng = random.Random(0)
    dictionary = ccgctx.Dictionary(ENGLISH.load(root, "test")["dictionary"])
    words, categories = list(dictionary), set(dictionary.categories)
    parts = [category for category in dictionary.categories[:60] if not category.is_punctuation]
    while len(categories) < count:
        result, slash, argument = rng.choice(parts), rng.choice("/\\"), rng.choice(parts)
        categories.add(category := ccgctx.parse_category(f"({result}){slash}({argument})"))
        dictionary.add(rng.choice(words), category)
    with path.open("w", encoding="utf-8") as stream:
        ccgctx.write_dictionary(dictionary, stream)


def write_inputs(root, scratch):
    for count in (1_300, 5_000):
        write_categories(root, count, scratch / f"{count}.tsv")
    lines = ENGLISH.files(root)[1].read_text("utf-8").splitlines(keepends=True)
    totals = accumulate(len(line.split()) for line in lines)
    opening = [line for line, total in zip(lines, totals, strict=True) if total <= TOKENS]
    (scratch / "opening.txt").write_text("".join(opening), "utf-8")
    (scratch / "tenfold.txt").write_text(ITALIAN.files(root)[1].read_text("utf-8") * 10, "utf-8")


def figures(root, scratch, build):
    model, typed = scratch / "scale.model", root.resolve().parent / "typed"
    # An early revision would fill the machine's memory with the larger.
    for count in (1_300, 5_000) if build is THIS else (1_300,):
        cost = build.train(scratch / f"{count}.tsv", scratch / "opening.txt", model)
        yield f"{count:,} categories, s", cost.seconds
        yield f"{count:,} categories, memory, MB", cost.megabytes
        yield f"{count:,} categories, model, MB", model.stat().st_size / 1e6
    if typed.exists():
        files = "--dictionary", typed / "es-dictionary.csv", "--text", typed / "es-raw.txt"
        build.command("train", *files, "-o", model, "--threads", THREADS)
        yield "A typed Spanish dictionary, model, MB", model.stat().st_size / 1e6
    dictionary, text, _ = ITALIAN.files(root)
    texts = scratch / "tenfold.txt", text
    tenfold, once = (build.train(dictionary, each, model) for each in texts)
    yield "Training on ten times the text, times as long", tenfold.seconds / once.seconds
    yield "Training on ten times the text, memory, MB", tenfold.megabytes
    options = "--tokenized", "--format", "auto", "--threads", THREADS
    tenfold, once = (build.command("parse", model, each, *options) for each in texts)
    yield "Parsing ten times the text, times as long", tenfold.seconds / once.seconds
    yield "Parsing ten times the text, memory, MB", tenfold.megabytes


def scale(root, scratch, builds):
    write_inputs(root, scratch)
    show_side_by_side("Scale", builds, side_by_side(builds, partial(figures, root, scratch)))
