"""The numbers that shape the default word model. Each model file keeps its own."""

from typing import NamedTuple


class Constants(NamedTuple):
    window: tuple[int, ...]
    """The places, counted from a token, of the words that the tagger sees."""
    word_power: float
    """Of a word's own distribution, which the tagger then corrects."""
    candidate_share: float
    """A supertag this much less likely than a word's or a token's best is not considered."""
    most_candidates: int
    """The most supertags guessed for a word."""
    profile_share: float
    """The tagger sees the supertags of a word that are likelier than this."""
    other_casing: float
    """How far an unlisted word follows another casing of it that is listed."""
    casing_scale: float
    """Of the guesser's features for the entries of a word's other casing."""
    neighbour_features: int
    """The guesser's columns for what stands beside a word in the training text."""
    punctuation_cost: float
    """Taken off the guesser's logit for a word to be punctuation."""
    longest_suffix: int
    longest_prefix: int
    longest_length: int
    longest_shape: int
    short_suffix: int
    longest_word: int
    """These six bound the features of a spelling; see `ccgctx.words.learned.spelling`."""
    pattern_share: float = 0.8
    """How far an unlisted word follows a pattern. Some files lack it, so this default must stay."""


CONSTANTS = Constants(
    window=(-3, -2, -1, 1, 2, 3),
    word_power=1.0,
    candidate_share=1e-4,
    most_candidates=40,
    profile_share=0.02,
    other_casing=0.8,
    casing_scale=1.5,
    neighbour_features=512,
    punctuation_cost=30,
    longest_suffix=4,
    longest_prefix=3,
    longest_length=8,
    longest_shape=5,
    short_suffix=2,
    longest_word=30,
    pattern_share=0.8,
)
