"""The sweep loop."""

import os
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from ccgctx._util.files import StrPath, check_writable
from ccgctx._util.limits import MAX_SENTENCE_TOKENS
from ccgctx._util.progress import Progress
from ccgctx._util.threads import thread_pool
from ccgctx.grammar.category import Category
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.dictionary import Dictionary
from ccgctx.grammar.rules import RuleSet
from ccgctx.learn import checkpoint as checkpoints
from ccgctx.learn.material import Material
from ccgctx.learn.sampler import Sampler, State
from ccgctx.model import Model
from ccgctx.parser import Parser
from ccgctx.report import Report
from ccgctx.settings import Context, Settings
from ccgctx.text.analysis import Analysis
from ccgctx.text.inputs import RawSentence

CHECKPOINT_SECONDS = 20


def train(
    dictionary: Mapping[str, Iterable[Category | str] | Category | str],
    sentences: Iterable[RawSentence] = (),
    *,
    trees: Iterable[Analysis | Derivation] = (),
    preset: str | Settings = "default",
    context: Context | None = None,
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

    A sentence is a string to tokenise, a list of tokens, or `Bracketed`. The options from
    `context` to `seed` change the preset. With a `checkpoint` path, the state is saved there now
    and then and on Ctrl-C, and `resume` carries on from it; the caller deletes it.
    """
    if isinstance(rules, str | os.PathLike):
        rules = RuleSet.load(rules)
    settings = (preset if isinstance(preset, Settings) else Settings.of(preset)).with_options(
        rules=rules and tuple(rules.lines()),
        context=context,
        burn_in=burn_in,
        sweeps=sweeps,
        seed=seed,
    )
    if checkpoint is not None:
        check_writable(checkpoint)
    show = progress or (lambda *_: None)
    material = Material.gather(Dictionary.of(dictionary), sentences, trees)
    total = settings.burn_in + settings.sweeps
    show("preparing", 0, total, "")
    with thread_pool(threads) as pool:
        sampler = material.sampler(settings, pool)
        if resume and checkpoint is not None and Path(checkpoint).exists():
            state = checkpoints.load(checkpoint, sampler)
        else:
            state = sampler.start()
        material.check_fit(sampler.course.vocabulary, int(state.trees.parsed.sum()))
        saved_at = time.monotonic()
        try:
            while len(state.history) < total:
                state = sampler.sweep(state)
                done, last = len(state.history), state.history[-1]
                left_out = len(material.raw) + material.too_long - last.sentences
                detail = f"{last.sentences:,} used, {left_out:,} left out, {last}"
                show("burn-in" if done <= settings.burn_in else "pooling", done, total, detail)
                if checkpoint is not None and time.monotonic() > saved_at + CHECKPOINT_SECONDS:
                    checkpoints.save(checkpoint, sampler, state)
                    saved_at = time.monotonic()
            return Parser(_model(material, sampler, state))
        except KeyboardInterrupt:
            pool.shutdown(wait=False, cancel_futures=True)
            if checkpoint is not None:
                checkpoints.save(checkpoint, sampler, state)
            raise


def _model(material: Material, sampler: Sampler, state: State) -> Model:
    course, learned = sampler.course, state.tally.total()
    left_out = {
        f"longer than {MAX_SENTENCE_TOKENS} tokens": material.too_long,
        "no parse under the dictionary and rules": len(material.raw) - state.history[-1].sentences,
    }
    report = Report(
        len(material.gold),
        {reason: count for reason, count in left_out.items() if count},
        list(state.history) if material.raw else [],
    )
    return Model(
        course.settings,
        sampler.tables,
        course.vocabulary,
        learned,
        sampler.words.finish(state.words, learned),
        state.pooled * (1 / course.settings.sweeps),
        *sampler.final_weights(state),
        report,
    )
