"""Why a sentence has no derivation: which words would need another category."""

from dataclasses import replace

import numpy as np

from ccgctx._util.sparse import Rows
from ccgctx.chart.weights import WordWeights
from ccgctx.decode.decoder import Decoder
from ccgctx.grammar.category import Category
from ccgctx.text.sentence import Sentence
from ccgctx.text.vocabulary import words_as_punctuation


def missing_supertags(decoder: Decoder, sentence: Sentence) -> dict[int, Category] | None:
    """The fewest tokens that need a supertag they lack for the sentence to need no fallback.

    `None` if no choice of supertags would do.
    """
    tags, batch = decoder.model.vocabulary.tags, decoder.batch([sentence])
    own = batch.words.by_token().dense(len(tags))
    widened = np.where(own > 0, own, np.float32(1e-36))
    allowed = (own > 0) | ~(
        words_as_punctuation(sentence.words, tags) | batch.is_corrected[:, None]
    )
    any_supertag = WordWeights.of_tokens(Rows.of_dense(widened, allowed))
    trees = decoder.unflagged_viterbi(replace(batch, words=any_supertag))
    if not trees.parsed[0]:
        return None
    chosen = enumerate(trees.supertags().tolist())
    return {index: tags[tag] for index, tag in chosen if not own[index, tag]}
