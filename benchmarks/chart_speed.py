"""The chart alone, on one thread, beside NLTK and beside bare arithmetic.

python benchmarks/chart_speed.py CORPORA
"""

import sys
import time
from itertools import pairwise
from pathlib import Path

import nltk
import numpy as np
from tasks import ENGLISH
from timing import THREADS, seconds, show

import ccgctx
from ccgctx.chart.inside import ChartGrammar, thread_chart


def rows(root):
    inputs = ENGLISH.load(root, "test")
    options = {"preset": "paper", "burn_in": 5, "sweeps": 5, "threads": THREADS}
    parser = ccgctx.train(inputs["dictionary"], inputs["sentences"], **options)
    model = parser.model

    def batch(sentences):
        return parser.decoder().batch([ccgctx.Sentence(words) for words in sentences])

    sentences = sorted(inputs["sentences"], key=len)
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
    yield "Viterbi, five 6-word sentences; NLTK's ViterbiParser", ours, theirs

    quarter, inside = batch(sentences[::4]), ChartGrammar(model.tables, model.weights)
    before = thread_chart().applications
    ours = seconds(lambda: inside.draw(quarter))
    applications = thread_chart().applications - before
    # Two rows that stay in the first-level cache, multiplied and summed over and over.
    left, right = (
        np.broadcast_to(row, (applications // 2048, 2048)) for row in np.ones((2, 2048), "f")
    )
    bare = seconds(lambda: np.vecdot(left, right), 3)
    yield f"Inside, {applications / 1e9:.1f} billion rule applications; a bare loop", ours, bare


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


def speed(root):
    table = [[name, 1e3 * ours, 1e3 * peer, peer / ours] for name, ours, peer in rows(root)]
    show(["The chart; its peer", "Chart, ms", "Peer, ms", "Ratio"], table)


if __name__ == "__main__":
    speed(Path(sys.argv[1]))
