"""Saving a sampler's state, so that an interrupted run can end as it would have."""

import hashlib
import json
from collections.abc import Sequence

import numpy as np

from ccgctx._util.archive import arrays_under, prefixed, read_archive, write_archive
from ccgctx._util.errors import InputError
from ccgctx._util.files import StrPath
from ccgctx._util.sparse import Rows
from ccgctx.chart.counts import Counts
from ccgctx.chart.trees import NODE, Trees
from ccgctx.learn.sampler import Sampler, State
from ccgctx.learn.tally import Tally
from ccgctx.report import SweepReport

KIND = "ccgctx checkpoint"
VERSION = 1


def fingerprint(sampler: Sampler) -> dict[str, str]:
    """A digest of each input, named so that a refusal can say which one differs."""
    course, gold = sampler.course, sampler.gold_counts
    vocabulary, listed = course.vocabulary, course.vocabulary.listed
    listed_words = vocabulary.words[: np.count_nonzero(listed.sizes)]
    brackets = [array for shard in sampler.shards for array in shard.brackets]
    return {
        "settings": _digest(course.settings.to_dict(), []),
        "gold trees": _digest(
            None, [gold.productions[gold.productions > 0], gold.contexts[gold.contexts > 0]]
        ),
        "dictionary": _digest(
            [listed_words, [tag.text for tag in vocabulary.tags]],
            [listed.row, listed.column, listed.value],
        ),
        "text": _digest(
            vocabulary.words,
            [course.text.token_word, course.text.token_start, course.gold_supertags, *brackets],
        ),
    }


def _digest(description: object, arrays: Sequence[np.ndarray]) -> str:
    digest = hashlib.sha256(json.dumps(description).encode())
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()


def save(path: StrPath, sampler: Sampler, state: State) -> None:
    arrays = {
        "trees": state.trees.nodes.view(np.int64),
        **prefixed("pooled", vars(state.pooled)),
        **prefixed("tally", vars(state.tally.total())),
        **prefixed("words", state.words),
    }
    header = {"inputs": fingerprint(sampler), "history": state.history}
    write_archive(path, KIND, VERSION, header, arrays)


def load(path: StrPath, sampler: Sampler) -> State:
    header, arrays = read_archive(path, KIND, VERSION)
    for name, digest in fingerprint(sampler).items():
        if header["inputs"][name] != digest:
            raise InputError(
                f"cannot resume: this run and the checkpoint differ in their {name}; "
                "pass the same ones, or train without --resume to start again",
                path,
            )
    slots = Trees.empty(sampler.tables, sampler.token_start).slots
    trees = Trees(arrays["trees"].view(NODE), slots)
    return State(
        trees,
        arrays_under("words", arrays),
        tuple(SweepReport(*sweep) for sweep in header["history"]),
        Counts(**arrays_under("pooled", arrays)),
        Tally(sampler.course.text.token_word, Rows(**arrays_under("tally", arrays))),
        *sampler.count(trees),
    )
