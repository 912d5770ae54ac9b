"""Saving a sampler's state, so that an interrupted run can end as it would have."""

import hashlib
import json
from collections.abc import Sequence

import numpy as np

from ccgctx._util.archive import (
    VersionError,
    arrays_under,
    checking,
    prefixed,
    read_archive,
    write_archive,
)
from ccgctx._util.errors import InputError
from ccgctx._util.files import StrPath
from ccgctx._util.sparse import Rows
from ccgctx.chart.counts import Counts
from ccgctx.chart.trees import Trees
from ccgctx.learn.sampler import Sampler, State
from ccgctx.learn.tally import Tally
from ccgctx.model.report import SweepReport

KIND = "ccgctx checkpoint"
VERSION = 2


def fingerprint(sampler: Sampler) -> dict[str, str]:
    """A digest of each input, named so that a refusal can say which one differs."""
    data, gold = sampler.data, sampler.gold_counts
    vocabulary, listed = data.vocabulary, data.vocabulary.listed
    listed_words = vocabulary.words[: np.count_nonzero(listed.sizes)]
    brackets = [array for shard in sampler.shards for array in shard.brackets]
    return {
        "settings": _digest(data.settings.to_dict(), []),
        "gold trees": _digest(None, [gold.productions[gold.productions > 0], gold.contexts.value]),
        "dictionary": _digest(
            [listed_words, [tag.text for tag in vocabulary.tags], vocabulary.complete],
            [listed.row, listed.column, listed.value],
        ),
        "text": _digest(
            vocabulary.words,
            [data.text.token_word, data.text.token_start, data.gold_supertags, *brackets],
        ),
        "encoder": _digest(data.vectors.shape[1], [data.vectors[0:1_000]]),
    }


def _digest(description: object, arrays: Sequence[np.ndarray]) -> str:
    digest = hashlib.sha256(json.dumps(description).encode())
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()


def save(path: StrPath, sampler: Sampler, state: State) -> None:
    arrays = {
        **prefixed("pooled", state.pooled.arrays),
        **prefixed("tally", vars(state.tally.total())),
        **prefixed("posteriors", vars(state.posteriors)),
        **prefixed("words", state.words),
        **prefixed("attachments", state.attachments),
    }
    for shard, trees in enumerate(state.trees):
        arrays |= prefixed(f"trees.{shard}", {"nodes": trees.nodes, "start": trees.start})
    header = {"inputs": fingerprint(sampler), "history": state.history, "arrays": sorted(arrays)}
    write_archive(path, KIND, VERSION, header, arrays)


def load(path: StrPath, sampler: Sampler) -> State:
    again = "train without --resume to start again"
    try:
        header, arrays = read_archive(path, KIND, VERSION)
    except VersionError as error:
        reason = f"cannot resume: another version of ccgctx wrote this checkpoint; {again}"
        raise InputError(reason, path) from error
    digests = fingerprint(sampler)
    with checking(path, KIND):
        differing = [name for name in digests if header["inputs"][name] != digests[name]]
    if differing:
        raise InputError(
            f"cannot resume: this run and the checkpoint differ in their {differing[0]}; "
            f"pass the same ones, or {again}",
            path,
        )
    with checking(path, KIND):
        if sorted(arrays) != header["arrays"]:
            raise ValueError("an array is missing")
        trees = [
            Trees(sampler.tables, arrays[f"trees.{shard}.nodes"], arrays[f"trees.{shard}.start"])
            for shard in range(len(sampler.shards))
        ]
        return State(
            trees,
            sampler.count(trees),
            sampler.supertags(trees),
            Rows(**arrays_under("posteriors", arrays)),
            arrays_under("words", arrays),
            arrays_under("attachments", arrays),
            tuple(SweepReport(*sweep) for sweep in header["history"]),
            Counts.of_arrays(arrays_under("pooled", arrays), sampler.tables),
            Tally(sampler.data.text.token_word, Rows(**arrays_under("tally", arrays))),
        )
