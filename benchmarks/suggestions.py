"""Does `suggest` spend a linguist's decisions well? Gold derivations stand in for the linguist.

    python benchmarks/suggestions.py CORPORA [--split dev|test] [--seeds N]

Every strategy starts from the text's 200 commonest words and takes 500 more decisions. A decision
is one category given to a word or a pattern, one row of the worksheet left empty, or one corrected
supertag. The text is the annotated source's words, then the raw text, up to 100,000 tokens.
"""

import argparse
import random
import statistics
import warnings
from collections import Counter
from itertools import accumulate, takewhile

from linguist import Linguist
from tasks import ENGLISH, ITALIAN

import ccgctx
from ccgctx.analysis.suggestion import suggest_sentences
from ccgctx.experiment.runner import run_cells
from ccgctx.experiment.tables import markdown_table
from ccgctx.grammar.patterns import is_pattern

START, DECISIONS = 200, 500
# The decisions of each round: in the worksheet, and in sentences.
PLANS = {
    "suggest, one worksheet": [(500, 0)],
    "suggest, a worksheet and two rounds of sentences": [(200, 0), (0, 150), (0, 150)],
}


class Session:
    def __init__(self, source, raw, seed):
        self.linguist, self.seed = Linguist(source), seed
        self.text = [*(sentence.words for sentence in source), *raw]
        counts = Counter(self.linguist.headword(word) for words in self.text for word in words)
        self.by_frequency = [
            word for word, _ in counts.most_common() if self.linguist.categories(word)
        ]
        self.entries = {word: self.linguist.categories(word) for word in self.by_frequency[:START]}
        self.asked, self.checked = set(self.entries), {}

    def sentences(self):
        return [self.checked.get(place, words) for place, words in enumerate(self.text)]

    def train(self):
        return ccgctx.train(self.entries, self.sentences(), seed=self.seed, threads=1)

    def enter(self, rows, budget):
        """Answer rows in order. Those that the gold cannot answer are passed over at no cost."""
        for row in rows:
            word = self.linguist.headword(row)
            if is_pattern(word):
                answer = self.linguist.pattern_categories(word, self.entries)
            elif not (answer := self.linguist.categories(word)):
                continue
            if word in self.asked and word not in self.entries:
                continue
            self.asked.add(word)
            new = [tag for tag in answer if tag not in self.entries.get(word, ())][:budget]
            if new:
                self.entries[word] = [*self.entries.get(word, ()), *new]
            budget -= max(len(new), 1)
            if budget <= 0:
                return

    def check(self, parser, places, budget):
        """Correct sentences in order. The one in which the budget runs out is not kept."""
        for place in places:
            analysis = self.linguist.correct(parser, self.linguist.gold[place])
            budget -= len(analysis.sentence.corrections)
            if budget < 0:
                return
            self.checked[place] = ccgctx.Bracketed.of(analysis)

    def follow(self, plan, parser):
        """`parser` is trained on what is known so far, and so is the one returned."""
        for in_worksheet, in_sentences in plan:
            if in_worksheet:
                rows = ccgctx.suggest(parser, self.sentences(), 10 * DECISIONS, threads=1)
                self.enter([row.word for row in rows], in_worksheet)
            if in_sentences:
                answerable = self.sentences()[: len(self.linguist.gold)]
                chosen = suggest_sentences(parser, answerable, DECISIONS, threads=1)
                self.check(parser, [int(each.id) - 1 for each in chosen], in_sentences)
            parser = self.train()
        return parser


def outcomes(source, raw, gold, seed):
    """By strategy: heads right, and how many words the linguist had to read in sentences."""
    results = {}

    def note(strategy, session, parser):
        heads = ccgctx.evaluate(parser, gold, 1).dependency_accuracy_no_punctuation
        results[strategy] = heads, sum(len(each.tokens) for each in session.checked.values())

    with warnings.catch_warnings(action="ignore"):
        session = Session(source, raw, seed)
        note("the start", session, first := session.train())
        later = session.by_frequency[START:]
        session.enter(later, DECISIONS)
        note("frequency", session, session.train())
        session.entries |= {word: session.linguist.categories(word) for word in later[:DECISIONS]}
        note("frequency, 500 whole words", session, session.train())
        for strategy, plan in PLANS.items():
            session = Session(source, raw, seed)
            note(strategy, session, session.follow(plan, first))
    return results


def inputs(task, corpora, split, tokens):
    loaded = task.load(corpora, split)
    source = [
        ccgctx.Sentence(each.words, each.supertags)
        for each in ccgctx.read_supertagged(task.source(corpora))
    ]
    random.Random(0).shuffle(source)
    lengths = [len(each.words) for each in source] + list(map(len, loaded["sentences"]))
    kept = len(list(takewhile(lambda total: total <= tokens, accumulate(lengths))))
    raw = loaded["sentences"][: max(kept - len(source), 0)]
    return {"source": source[:kept], "raw": raw, "gold": loaded["gold"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--tokens", type=int, default=100_000)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    rows = []
    for task in (ENGLISH, ITALIAN):
        given = inputs(task, options.corpora, options.split, options.tokens)
        cells = {f"{task.corpus} {seed}": given | {"seed": seed} for seed in range(options.seeds)}
        runs = [*run_cells(outcomes, cells, "build/suggestions", workers=options.workers).values()]
        for strategy in runs[0]:
            heads, read = zip(*(run[strategy] for run in runs), strict=True)
            each_seed = ", ".join(f"{figure:.1f}" for figure in heads)
            means = f"{statistics.mean(heads):.1f}", f"{statistics.mean(read):,.0f}"
            rows.append([task.corpus, strategy, means[0], each_seed, means[1]])
    print(markdown_table(["Corpus", "Strategy", "Heads", "By seed", "Words read"], rows))


if __name__ == "__main__":
    main()
