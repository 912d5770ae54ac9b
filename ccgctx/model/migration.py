"""Bringing the model files of earlier releases up to the current format.

The numbers here are those that each release had in its code. They must never follow today's.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.archive import Arrays, Contents, prefixed
from ccgctx._util.sparse import Rows
from ccgctx.chart.contexts import ContextFactor, as_bits


def _from_1(contents: Contents) -> Contents:
    header, arrays = contents
    settings = header["settings"]
    size = len(header["categories"])
    parents = arrays["productions"][:, 0].clip(0, size - 1)
    frequency = np.bincount(parents, arrays["counts.productions"], size) + 0.3
    arrays["merits"] = (frequency / frequency.max()).astype(np.float32)

    counts = arrays.pop("counts.contexts").reshape(2 * size, -1)
    arrays |= prefixed("counts.contexts", vars(Rows.of_dense(counts, counts > 0)))
    header["factors"] = {"contexts": {}} if "contexts" in arrays else {}
    if header["factors"]:
        table = arrays.pop("contexts").reshape(2 * size, -1)
        arrays |= prefixed("contexts", _sparse_contexts(table, settings["context_power"] or 1))

    if settings["words"] == "published":
        header["word_model"] = {"concentration": 10_000, "smoothing": 0.1}
    else:
        _networks_from_1(arrays)
        header["word_model"] = {
            "window": [-3, -2, -1, 1, 2, 3],
            "word_power": 1.0,
            "candidate_share": 1e-4,
            "most_candidates": 40,
            "profile_share": 0.02,
            "other_casing": 0.8,
            "casing_scale": 1.5,
            "neighbour_features": 512,
            "punctuation_cost": 30,
            "longest_suffix": 4,
            "longest_prefix": 3,
            "longest_length": 8,
            "longest_shape": 5,
            "short_suffix": 2,
            "longest_word": 30,
        }
    return header | {"settings": _settings_from_1(settings), "encoder": None}, arrays


def _networks_from_1(arrays: dict[str, NDArray[Any]]) -> None:
    """Format 1 kept padding and training state with the weights, and the biases as a row."""
    implied, arrays["words.tag_weights"] = arrays.pop("words.priors")
    arrays["words.log_openness"] = arrays["words.smoothing"] = np.zeros_like(implied)
    arrays["words.brief_spellings"] = arrays.pop("words.glances")
    for part in ("start", "column", "value"):
        arrays[f"words.distributions.{part}"] = arrays.pop(f"words.candidates.{part}")
    # Its tagger predicted a supertag outright, and counted to the power 0.5 over the prior.
    for name, power, log_prior in (("guesser", 1, 0), ("tagger", 0.5, np.log(implied))):
        if f"words.{name}.first" in arrays:
            first, second = arrays[f"words.{name}.first"], arrays[f"words.{name}.second"]
            units, tags = second.shape[1] - 2, len(implied)
            weights = {
                "first": first[..., :units].reshape(len(first), -1, units),
                "second": power * second[:, :units, :tags].transpose(0, 2, 1),
                "bias": power * (second[:, units, :tags] - log_prior),
            }
            for part, array in weights.items():
                arrays[f"words.{name}.{part}"] = np.ascontiguousarray(array)


def _settings_from_1(old: dict[str, Any]) -> dict[str, Any]:
    """In format 1, some settings decided several things."""
    is_consensus, power = old["parse_samples"] > 0, old["context_power"]
    return old | {
        "root_prior": "published",
        "context_factor": "published" if power is None else "relative",
        "context_power": 1.0 if power is None else power,
        "attachments": False,
        "attachment_power": 0.0,
        "tagger_rounds": range(3, 11),
        "attachment_rounds": [],
        "local_moves": 0,
        "listed_first_ambiguity": 0.0,
        "listed_first_coverage": 1.0,
        "first_sweep": "prior" if old["start"] == "viterbi" else "posterior",
        "least_rule_weight": max(1e-10, old["beam"] / 10),
        "decoder": "consensus" if is_consensus else "viterbi",
        "preferred_roots": [] if is_consensus else ["S[dcl]", "NP"],
        "parse_factors": is_consensus,
        "parse_samples": old["parse_samples"] or 100,
        "parse_beam": old["beam"] / 10,
        "supertag_worth": 0.1,
        "root_worth": 0.0,
        "likelihood_worth": 1e-4,
        "deletion_cost": -np.log(1e-100),
        "fragment_cost": -4 * np.log(1e-100),
    }


def _sparse_contexts(table: NDArray[np.float32], power: float) -> Arrays:
    """Nearly every weight is one of the prior's two; any other is kept."""
    penalty = np.float32(power * np.log(1e-5))
    combinable = table > penalty / 2
    learned = Rows.of_dense(table, np.abs(table - np.where(combinable, 0, penalty)) > 1e-4)
    defaults = np.repeat(np.array([[penalty], [0]], dtype=np.float32), table.shape[1], axis=1)
    return ContextFactor(learned, as_bits(combinable), defaults).arrays


MIGRATIONS = {1: _from_1}
