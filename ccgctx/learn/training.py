"""The sweep loop."""

import os
import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from ccgctx._util.errors import InputError
from ccgctx._util.files import StrPath, check_writable
from ccgctx._util.limits import MAX_SENTENCE_TOKENS
from ccgctx._util.progress import Progress
from ccgctx._util.threads import thread_count, thread_pool
from ccgctx.chart.inside import merits
from ccgctx.grammar.category import Category
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.dictionary import Dictionary
from ccgctx.grammar.rules import RuleSet
from ccgctx.learn import checkpoint as checkpoints
from ccgctx.learn.corpus import Corpus, Sentences
from ccgctx.learn.encoding import with_vectors
from ccgctx.learn.sampler import Sampler, State
from ccgctx.learn.ud import learn_ud
from ccgctx.model.report import Report
from ccgctx.model.trained import Model
from ccgctx.parser import Parser
from ccgctx.semantics.forms import check_rule_semantics
from ccgctx.settings import Context, Settings
from ccgctx.text.analysis import Analysis
from ccgctx.words.encoder import Encoder
from ccgctx.words.vectors import Pretrained

CHECKPOINT_SECONDS = 20


def train(
    dictionary: Mapping[str, Iterable[Category | str] | Category | str],
    sentences: Sentences = (),
    *,
    trees: Iterable[Analysis | Derivation] = (),
    preset: str | Settings = "default",
    pretrained: StrPath | Encoder | None = None,
    device: str = "cpu",
    context: Context | None = None,
    attachments: bool | None = None,
    rules: RuleSet | StrPath | None = None,
    burn_in: int | None = None,
    sweeps: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    checkpoint: StrPath | None = None,
    resume: bool = False,
    progress: Progress | None = None,
) -> Parser:
    """Learn a parser from a tag dictionary, raw sentences and any gold `trees`.

    From trees that `read_treebank` found in a UD treebank, it learns to write UD trees too.

    A sentence is a string to tokenise, a list of tokens, or `Bracketed`. `pretrained` names a
    Hugging Face encoder or its folder, to run on the torch `device`. The options from `context` to
    `seed` change the preset. With a `checkpoint` path, the state is saved there now and then and on
    Ctrl-C, and `resume` carries on from it; the caller deletes it.
    """
    if isinstance(rules, str | os.PathLike):
        rules = RuleSet.load(rules)
    settings = (preset if isinstance(preset, Settings) else Settings.of(preset)).with_options(
        rules=rules and tuple(rules.lines()),
        context=context,
        attachments=attachments,
        burn_in=burn_in,
        sweeps=sweeps,
        seed=seed,
    )
    check_rule_semantics(rules or RuleSet.from_lines(settings.rules))
    if pretrained is not None and settings.words != "tagger":
        raise InputError(
            "an encoder works through the tagger, which the paper preset does not have"
        )
    if checkpoint is not None:
        check_writable(checkpoint)
    show = progress or (lambda *_: None)
    corpus = Corpus.gather(Dictionary.of(dictionary), sentences, trees)
    total = settings.burn_in + settings.sweeps
    with ExitStack() as files, thread_pool(threads) as pool:
        show("preparing", 0, total, "")
        (data, gold), encoded = corpus.numbered(settings, pool.map), None
        if pretrained is not None:
            encoder = pretrained if isinstance(pretrained, Encoder) else Encoder(pretrained, device)
            data, encoded = with_vectors(
                data, corpus, encoder, pool, thread_count(threads), show, files
            )
        sampler = Sampler(data, gold)
        if resume and checkpoint is not None and Path(checkpoint).exists():
            state = checkpoints.load(checkpoint, sampler)
        else:
            state = sampler.start()
        corpus.check_fit(sampler.data.vocabulary, state.parsed)
        saved_at = time.monotonic()
        try:
            while len(state.history) < total:
                state = sampler.sweep(state)
                done, last = len(state.history), state.history[-1]
                left_out = len(corpus.raw) + corpus.too_long - last.sentences
                detail = f"{last.sentences:,} used, {left_out:,} left out, {last}"
                show("burn-in" if done <= settings.burn_in else "pooling", done, total, detail)
                if checkpoint is not None and time.monotonic() > saved_at + CHECKPOINT_SECONDS:
                    checkpoints.save(checkpoint, sampler, state)
                    saved_at = time.monotonic()
            corpus.check_constraints(state.trees)
            return Parser(_model(corpus, encoded, sampler, state))
        except KeyboardInterrupt:
            pool.shutdown(wait=False, cancel_futures=True)
            if checkpoint is not None:
                checkpoints.save(checkpoint, sampler, state)
            raise


def _model(corpus: Corpus, pretrained: Pretrained | None, sampler: Sampler, state: State) -> Model:
    data, learned = sampler.data, state.tally.total()
    left_out = {
        f"longer than {MAX_SENTENCE_TOKENS} tokens": corpus.too_long,
        "no parse under the dictionary and rules": len(corpus.raw) - state.history[-1].sentences,
    }
    report = Report(
        len(corpus.gold),
        {reason: count for reason, count in left_out.items() if count},
        list(state.history) if corpus.raw else [],
    )
    counts = state.pooled.divided_by(data.settings.sweeps)
    return Model(
        data.settings,
        sampler.tables,
        data.vocabulary,
        pretrained,
        sampler.words.finish(state.words, learned),
        sampler.weights(state.pooled),
        merits(sampler.tables, counts.productions),
        sampler.factors(counts, state.attachments) if data.settings.parse_factors else [],
        learn_ud(data, corpus.ud_trees) if corpus.ud_trees else None,
        corpus.fusions,
        learned,
        counts,
        report,
    )
