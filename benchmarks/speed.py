"""The speed table of docs/benchmarks.md. Run it on an idle machine.

python benchmarks/speed.py CORPORA
"""

import compileall
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import nltk
import numpy as np
from tasks import ENGLISH, PMB, SHORT
from timing import command, seconds, train_command

import ccgctx
from ccgctx.chart.inside import ChartGrammar, thread_chart
from ccgctx.example import example_files
from ccgctx.experiment.tables import markdown_table

PRESETS = ("paper", "default")


def train_and_evaluate(files, model, preset):
    """Seconds by the commands, their peak memory, and seconds by the API."""
    dictionary, text, gold = files
    costs = [
        train_command(dictionary, text, model, "--preset", preset),
        command("evaluate", model, gold, "--threads", 2),
    ]

    def through_api():
        sentences = [tokens for _, tokens in ccgctx.read_text(text)]
        parser = ccgctx.train(
            ccgctx.read_dictionary(dictionary), sentences, preset=preset, threads=2
        )
        ccgctx.evaluate(parser, ccgctx.read_sentences(gold), threads=2)

    return costs, seconds(through_api)


def training_rows(root, scratch):
    runs = [("bundled example", example_files(), "default")]
    runs += [(task, task.files(root), "paper") for task in (PMB, SHORT[0], SHORT[2])]
    runs += [(ENGLISH, ENGLISH.files(root), preset) for preset in PRESETS]
    for name, files, preset in runs:
        (train, evaluate), api = train_and_evaluate(files, scratch / preset, preset)
        note = f"{max(train.megabytes, evaluate.megabytes):.0f} MB"
        times = f"{train.seconds:.2f} + {evaluate.seconds:.2f} s"
        yield f"Train + evaluate, {preset}, {name}", times, f"{api:.2f} s", note


def parsing_rows(root, scratch):
    """With the models that `training_rows` left: those of the whole English text."""
    sentences = [list(gold.words) for gold in ENGLISH.load(root, "test")["gold"]]
    for name, chosen in (("one", sentences[:1]), ("test", sentences)):
        (scratch / name).write_text("".join(" ".join(s) + "\n" for s in chosen), "utf-8")
    for preset in PRESETS:
        yield from _parsing_rows(sentences, scratch, preset)


def _parsing_rows(sentences, scratch, preset):
    parser = ccgctx.Parser.load(scratch / preset)
    options = "--tokenized", "--format", "auto", "--threads", 2
    one, many = (
        command("parse", scratch / preset, scratch / name, *options, repeats=3)
        for name in ("one", "test")
    )
    warm = seconds(lambda: parser.parse(sentences[0]), 3)
    yield (
        f"Parse one sentence, {preset}",
        f"{one.seconds:.2f} s",
        f"{1000 * warm:.1f} ms",
        "cold start; loaded model",
    )
    api = seconds(lambda: sum(1 for _ in parser.parse_many(sentences, 2)), 3)
    rates = f"{len(sentences) / many.seconds:,.0f} and {len(sentences) / api:,.0f} sentences/s"
    yield f"Parse ud-en test, {preset}", f"{many.seconds:.2f} s", f"{api:.2f} s", rates


def thread_rows(root):
    inputs = ENGLISH.load(root, "test")
    for preset in PRESETS:
        one, two = (_sweep_seconds(inputs, preset, threads) for threads in (1, 2))
        yield (
            f"One sweep, {preset}, ud-en 25k",
            "",
            f"{two:.3f} s",
            f"{one / two:.2f} times one thread",
        )


def _sweep_seconds(inputs, preset, threads):
    ends = []
    ccgctx.train(
        inputs["dictionary"],
        inputs["sentences"],
        preset=preset,
        burn_in=6,
        sweeps=2,
        threads=threads,
        progress=lambda *_: ends.append(time.perf_counter()),
    )
    return np.mean([later - earlier for earlier, later in pairwise(ends[3:])])


def peer_rows(root, scratch):
    """The chart alone, on one thread, beside NLTK and beside bare arithmetic."""
    parser = ccgctx.Parser.load(scratch / "paper")
    model = parser.model

    def batch(sentences):
        return parser.decoder().batch([ccgctx.Sentence(words) for words in sentences])

    sentences = sorted(ENGLISH.load(root, "test")["sentences"], key=len)
    short = batch([sentence for sentence in sentences if len(sentence) == 6][:5])
    few = short.text
    viterbi = ChartGrammar(model.tables, model.weights, viterbi=True)
    scores = viterbi.draw(short)[1]
    ours = seconds(lambda: viterbi.draw(short), 5)
    peer = nltk.ViterbiParser(_nltk_grammar(model, few, short.words), max_time=None)
    start = time.perf_counter()
    for (first, stop), score in zip(pairwise(few.token_start), scores, strict=True):
        trees = list(peer.parse([few.words[word] for word in few.token_word[first:stop]]))
        np.testing.assert_allclose(np.log(trees[0].prob()) if trees else -np.inf, score, atol=0.01)
    theirs = time.perf_counter() - start
    note = f"NLTK's ViterbiParser, same grammar and scores: {theirs:.1f} s"
    yield "Viterbi chart, five 6-word sentences", "", f"{1000 * ours:.2f} ms", note

    quarter, inside = batch(sentences[::4]), ChartGrammar(model.tables, model.weights)
    before = thread_chart().applications
    ours = seconds(lambda: inside.draw(quarter))
    applications = thread_chart().applications - before
    # Two rows that stay in the first-level cache, multiplied and summed over and over.
    left, right = (
        np.broadcast_to(row, (applications // 2048, 2048)) for row in np.ones((2, 2048), "f")
    )
    bare = seconds(lambda: np.vecdot(left, right), 3)
    note = f"{applications / 1e9:.1f} billion rule applications; a bare loop: {bare:.2f} s"
    yield "Inside chart, every rule, a quarter of ud-en", "", f"{ours:.2f} s", note


def _nltk_grammar(model, text, words):
    tables, weights = model.tables, np.exp(model.weights.productions)
    symbols = [nltk.Nonterminal(index) for index in range(len(tables.categories))]
    root = nltk.Nonterminal("root")
    rules = [
        (root, [symbol], p) for symbol, p in zip(symbols, np.exp(model.weights.root), strict=True)
    ]
    for (parent, *children), weight in zip(
        tables.productions[: tables.first_terminal], weights, strict=False
    ):
        rules.append(
            (symbols[parent], [symbols[child] for child in children if child >= 0], weight)
        )
    for word, row in dict(zip(text.token_word, words.token_row, strict=True)).items():
        for entry in range(*words.rows.start[row : row + 2]):
            tag = words.rows.column[entry]
            weight = float(words.rows.value[entry]) * weights[tables.first_terminal + tag]
            rules.append((symbols[tag], [text.words[word]], weight))
    productions = [nltk.ProbabilisticProduction(*rule, prob=float(p)) for *rule, p in rules if p]
    # A CFG, because NLTK's PCFG refuses a deficient model.
    return nltk.CFG(root, productions, calculate_leftcorners=False)


def main(root):
    compileall.compile_dir(Path(ccgctx.__file__).parent, quiet=1)  # as pip does on installing
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        rows = [
            *training_rows(root, scratch),
            *parsing_rows(root, scratch),
            *thread_rows(root),
            *peer_rows(root, scratch),
        ]
    print(markdown_table(["", "Command line", "API", "Notes"], rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
