"""How likely each supertag of each token is, given the whole sentence."""

import numpy as np

from ccgctx._util.sparse import Rows
from ccgctx.chart.factors import node_log_weights
from ccgctx.chart.weights import WordWeights
from ccgctx.decode.decoder import Decoder
from ccgctx.grammar.category import Category
from ccgctx.text.sentence import Sentence

_SAMPLES = 2_000  # these shape the estimate, never a parse
_LEAST_PROBABILITY = 0.001


def supertag_probabilities(decoder: Decoder, sentence: Sentence) -> list[dict[Category, float]]:
    """From the PCFG's samples, weighted by the tree factors. A sentence with no derivation gets
    the word model's own probabilities."""
    model, batch, length = decoder.model, decoder.batch([sentence]), len(sentence.words)
    if drawn := decoder.samples(batch, _SAMPLES):
        trees, batch = drawn
        [log_weights] = trees.sums(node_log_weights(model.factors, trees, batch))
        weights = np.repeat(np.exp(log_weights - log_weights.max()), length)
        shares = Rows.tally(
            np.tile(np.arange(length), _SAMPLES), trees.supertags(), weights, length
        )
    else:
        shares = model.words.distributions(batch.text.words).take(batch.text.token_word)
        given = np.flatnonzero(batch.is_corrected)
        shares = (
            WordWeights.of_tokens(shares)
            .replaced(given, batch.words.by_token().take(given))
            .by_token()
        )
    shares = shares.normalised()
    probabilities: list[dict[Category, float]] = [{} for _ in sentence.words]
    entries = zip(shares.row.tolist(), shares.column.tolist(), shares.value.tolist(), strict=True)
    for token, tag, share in sorted(entries, key=lambda entry: -entry[2]):
        if share >= _LEAST_PROBABILITY:
            probabilities[token][model.vocabulary.tags[tag]] = share
    return probabilities
