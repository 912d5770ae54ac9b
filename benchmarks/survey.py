"""Every command and API call once, on a small input and a large one, to show the worst gap.

python benchmarks/survey.py CORPORA
"""

import io
import sys
import tempfile
import textwrap
import warnings
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from tasks import ITALIAN
from timing import THIS, THREADS, seconds, show

import ccgctx
from ccgctx.formats.output import OUTPUT_FORMATS
from ccgctx.treebank import TREEBANK_FORMATS


def write_inputs(root, scratch):
    """Files by kind: a sentence or so, and the whole."""
    dictionary, raw, gold = ITALIAN.files(root)
    lines, trees = raw.read_text("utf-8").splitlines(), gold.read_text("utf-8").splitlines()
    words = " ".join(lines).split()
    short = [line for line in lines if len(line.split()) <= 5]
    marked = ["[[ {} ]] {}".format(*line.partition(" ")[::2]) for line in lines]
    entries = dictionary.read_text("utf-8").splitlines()
    more = (f"x{number}{entry}" for number, entry in enumerate(cycle(entries)))
    contents = {
        "txt": (lines[:1], lines),
        "auto": (trees[:2], trees),
        "wrapped": (textwrap.wrap(lines[0]), textwrap.wrap(" ".join(lines))),
        "marked": (marked[:1], marked),
        "few": (lines[:1], lines[:20]),
        "short": (short[:1], islice(cycle(short), 100_000)),
        "long": [[" ".join(words[at : at + 250]) for at in range(0, n, 250)] for n in (1, 1_000)],
        "tsv": (entries[:500], [*entries, *islice(more, 100_000 - len(entries))]),
    }
    for kind, both in contents.items():
        for size, content in zip(("small", "large"), both, strict=True):
            (scratch / f"{size}.{kind}").write_text("\n".join(content) + "\n", "utf-8")


COMMANDS = {
    "Parse raw text": "parse MODEL @txt",
    "Parse wrapped text": "parse MODEL @wrapped --paragraphs",
    "Parse with brackets": "parse MODEL @marked --brackets",
    "Parse to logic": "parse MODEL @auto --format logic",
    "Parse 1 and 100,000 short lines": "parse MODEL @short --format auto",
    "Parse 1 and 4 sentences of 250 words": "parse MODEL @long --tokenized",
    "The 10 best parses": "parse MODEL @auto --nbest 10",
    "The 1,000 best of 1 and 20 sentences": "parse MODEL @few --nbest 1000",
    "Supertag": "supertag MODEL @auto",
    "Evaluate with details": "evaluate MODEL @auto --details",
    "Score with a paired test": "score @auto @auto --against @auto",
    "Convert to JSON Lines": "convert @auto --format jsonl",
    "Make a dictionary": "dictionary @auto",
    "Suggest entries": "suggest MODEL @txt",
    "Suggest sentences": "suggest MODEL @txt --sentences",
    "Train with 500 and 100,000 entries": "train --dictionary @tsv --text @few -o /dev/null",
    "Train from trees": "train --trees @auto -o /dev/null",
}


def command_rows(root, scratch):
    model = scratch / "model"

    def run(line, size):
        line = line.replace("MODEL", str(model)).replace("@", f"{scratch}/{size}.")
        return THIS.command(*line.split())

    for name, line in COMMANDS.items():
        small, large = run(line, "small"), run(line, "large")
        yield name, small.seconds, large.seconds, large.processor_seconds, large.megabytes
    grid = "--sizes", "2k", "--seeds", 1, "--context", "none", "--context", "combinable"
    for name, *arguments in (
        ("Inspect the entries", "inspect", model, "--unsupported"),
        ("An experiment of two cells", "experiment", scratch / "large.auto", "-o", scratch, *grid),
    ):
        cost = THIS.command(*arguments)
        yield name, "", cost.seconds, cost.processor_seconds, cost.megabytes


def api_rows(scratch):
    parser = ccgctx.Parser.load(scratch / "model")
    gold = list(ccgctx.read_sentences(scratch / "large.auto"))
    parses = list(parser.parse_many(gold, THREADS))
    texts = [" ".join(sentence.words) for sentence in gold]

    def each(call, items):
        return lambda: [call(item) for item in items]

    calls = {
        "Parser.load": partial(ccgctx.Parser.load, scratch / "model"),
        "Parser.save": partial(parser.save, scratch / "copy"),
        "read_dictionary, 100,000 entries": partial(ccgctx.read_dictionary, scratch / "large.tsv"),
        "Tokenizer": each(ccgctx.Tokenizer(parser.dictionary), texts),
        "parse_many": lambda: list(parser.parse_many(texts, THREADS)),
        "parse, one at a time": each(parser.parse, texts),
        "blame": each(partial(ccgctx.blame, parser), texts),
        "word_categories": each(partial(ccgctx.word_categories, parser), texts[0].split()),
        "category_profile": partial(ccgctx.category_profile, parser, "NP"),
        "score": lambda: ccgctx.score(gold, parses).to_dict(),
        "dependencies": each(ccgctx.dependencies, parses),
        "ud_tree": each(ccgctx.ud_tree, parses),
    }
    yield from ((name, 1_000 * seconds(call), "") for name, call in calls.items())
    for name in OUTPUT_FORMATS:
        writing = seconds(partial(ccgctx.write_analyses, parses, stream := io.StringIO(), name))
        (path := scratch / "written").write_text(stream.getvalue(), "utf-8")
        format = {"ud": "conllu"}.get(name, name)
        reading = ""
        if format in TREEBANK_FORMATS:
            reading = 1_000 * seconds(partial(list, ccgctx.read_sentences(path, format)))
        yield f"write_analyses, {name}", 1_000 * writing, reading


def survey(root):
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        write_inputs(root, scratch := Path(folder))
        THIS.train(*ITALIAN.files(root)[:2], scratch / "model")
        titles = ["Command", "Small, s", "Large, s", "Processor, s", "Memory, MB"]
        show(titles, command_rows(root, scratch))
        show(["Call", "Milliseconds", "To read it back"], api_rows(scratch))


if __name__ == "__main__":
    survey(Path(sys.argv[1]))
