"""The systems that can be trained, and the settings of network and training."""

import math
import re
from dataclasses import dataclass

from ccgctx._util.errors import InputError
from ccgctx.feedback.data import MAX_TOKENS

SYSTEMS = ("full", "no-feedback", "reject-predicted", "self-training")
REFERENCES = ("shuffled", "seed-only", "gold")
_USUAL_SEED_ROWS = 300
# Settings whose names end so can be turned off.
_MAY_BE_ZERO = re.compile(
    "(dropout|ahead|decay|tagging|recombined|simulated_rows|share|revision_weight|threshold)$"
)


@dataclass(frozen=True)
class Settings:
    """The defaults suit a laptop; `PRESETS["paper"]` follows the paper."""

    embedding_size: int = 64
    hidden_size: int = 64
    said_size: int = 32
    """With cursors, the hidden size of the encoders of the feedback and the wrong parse."""
    feed_context: bool = False
    """Give the decoder its last context vector. It then trains a step at a time, and slowly."""
    link_tokens: bool = True
    """Tell the network where a token recurs among its inputs and in what it has written."""
    cursors: bool = True
    """Do so with a cursor in each input. Without, the network is that of format-1 models."""
    show_predicted: bool = True
    """Let the feedback parser read the wrong parse after the feedback."""
    max_form_tokens: int = MAX_TOKENS
    most_symbols: int = 5_000
    """How many tokens, the commonest, can be written without copying."""
    beam_width: int = 4
    well_formed: bool = True
    """Keep to the nesting of symbols that the training forms show, where they show one."""
    revision_weight: float = 0.25
    """The power of the task parser's probability in choosing among revisions."""
    revision_floor: float = 8.0
    """Its log probability counts as no lower than minus this."""
    threshold: float = 0.5
    """Under this confidence, the parser says that it does not know."""

    dropout: float = 0.3
    feedback_dropout: float = 0.1
    """The feedback parser needs less, since its simulated rows never repeat."""
    word_dropout: float = 1.2
    """In training, a word seen in n rows is hidden with odds of this, times `scarcity`, to n."""
    predicted_dropout: float = 0.0
    """How often training hides the wrong parse, lest the feedback parser merely repeat it."""
    affix_dropout: float = 0.5
    look_ahead: float = 1.0
    """The weight of a loss that draws attention to the next word to be copied."""
    tagging: float = 1.0
    """The weight of a loss that teaches each word of a request the name that it is copied under."""
    recombined: float = 0.9
    """The share of the task parser's rows whose values are swapped with other rows'."""
    simulated_rows: int = 1_500
    """The feedback parser learns simulated corrections with odds of this to its real ones."""
    calibration_share: float = 0.3
    """The share of rows, at most half of the gold ones, on which the confidence is calibrated."""
    momentum_decay: float = 0.98
    """Adam's second beta."""
    weight_decay: float = 0.1
    learning_rate: float = 0.015
    feedback_rate: float = 0.4
    """The feedback parser's share of that rate on the log, where it must stay fit to label."""
    decay: bool = True
    """Lower the learning rate in a line to zero over each stage."""
    averaged_steps: int = 30
    """Over about how many steps the weights that label, and are kept, are averaged."""
    clip_norm: float = 5.0
    batch_size: int = 32
    seed_epochs: int = 45
    log_epochs: int = 3
    rows_per_round: int = 512
    """How many rows are labelled at once before the parsers learn from them."""
    proposals: int = 8
    """Algorithm 2's N."""
    last_proposals: int = 64
    """The same in the last epoch, whose labels are the ones that count."""
    first_trust: float = 0.8
    last_trust: float = 0.9
    """The share of a round's labels, the surest, that is learned from, at the start and end."""
    retrain: bool = True
    """End by training the task parser anew on the last labels, rid of the early, worse ones."""
    doubted_share: float = 0.07
    """The share of those labels, the least likely to the two parsers, that it leaves out."""
    task_weight: float = 0.25
    """The power to which Algorithm 2 raises the task parser's probability."""

    longest_run: int = 4
    """Up to how many words just written are matched against the input, to go on copying there."""
    role_size: int = 8
    """The size of the vector with which a word speaks for or against the symbols that it names."""
    name_words: int = 4
    """How many words of a symbol's name, such as `timeRange`, are matched with the input."""
    nearness: float = 0.8
    """What is left of a word's vote for each place that it stands from the word attended to."""
    gate_scale: float = 4.0
    """Lets a hint outweigh the attention scores early in training."""
    word_shapes: int = 64
    """How many embeddings the patterns of capitals and digits share."""
    affixes: int = 1_024
    """How many embeddings the starts and ends of words share."""
    affix_length: int = 3
    stem_length: int = 6
    """How many letters of two words must agree for one to name the other."""
    vector_scale: float = 0.1
    """The standard deviation to which a pretrained encoder's numbers are brought."""
    skip_cost: float = 0.2
    """What a cursor pays to pass over a token, where it would pay 1 to miss a match."""
    jump_cost: float = 1.5
    """The most that it pays for any move."""
    cursor_sharpness: float = 4.0
    """How strongly it prefers the cheapest of its possible places."""

    @property
    def has_cursors(self) -> bool:
        return self.link_tokens and self.cursors

    @staticmethod
    def scarcity(rows: int) -> float:
        """One for a usual seed set, and less for more rows, which need fewer epochs and dropout."""
        return math.sqrt(_USUAL_SEED_ROWS / max(rows, _USUAL_SEED_ROWS))

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            may_be_zero = isinstance(value, bool) or _MAY_BE_ZERO.search(name)
            if not (value > 0 or (may_be_zero and value == 0)):
                raise InputError(f"{name} cannot be {value}")


@dataclass(frozen=True)
class Design:
    """How the experiment divides its rows. A smaller log is the start of the largest."""

    seed_rows: int = 300
    log_sizes: tuple[int, ...] = (300, 500, 1_000, 1_700)
    test_rows: int = 1_285
    development_rows: int = 700
    development: bool = False
    """Score the development rows and leave the test rows unseen."""


DEFAULT = Settings()
PRESETS = {
    "default": DEFAULT,
    "paper": Settings(
        embedding_size=300,
        hidden_size=128,
        feed_context=True,
        link_tokens=False,
        show_predicted=False,
        dropout=0.0,
        feedback_dropout=0.0,
        word_dropout=0.0,
        look_ahead=0.0,
        tagging=0.0,
        recombined=0.0,
        simulated_rows=0,
        calibration_share=0.0,
        well_formed=False,
        revision_weight=0.0,
        momentum_decay=0.999,
        weight_decay=0.0,
        learning_rate=1e-4,
        feedback_rate=1.0,
        decay=False,
        averaged_steps=1,
        clip_norm=10.0,
        batch_size=1,
        seed_epochs=20,
        log_epochs=10,
        rows_per_round=1,
        proposals=50,
        last_proposals=50,
        first_trust=1.0,
        last_trust=1.0,
        retrain=False,
        task_weight=1.0,
    ),
}
