"""The systems that can be trained, and the settings of network and training."""

from dataclasses import dataclass

from ccgctx._util.errors import InputError
from ccgctx.feedback.data import MAX_TOKENS

SYSTEMS = ("full", "no-feedback", "reject-predicted", "self-training")
REFERENCES = ("shuffled", "seed-only", "gold")


@dataclass(frozen=True)
class Settings:
    """The defaults suit a laptop; `PRESETS["paper"]` follows the paper."""

    embedding_size: int = 64
    hidden_size: int = 64
    feed_context: bool = False
    """Give the decoder its last context vector. It then trains a step at a time, and slowly."""
    link_tokens: bool = True
    """Tell the network where a token recurs among its inputs and in what it has written."""
    show_predicted: bool = True
    """Let the feedback parser read the wrong parse after the feedback."""
    max_form_tokens: int = MAX_TOKENS
    beam_width: int = 4

    dropout: float = 0.2
    word_dropout: float = 1.5
    """In training, a word seen in n rows is hidden with odds of this to n."""
    predicted_dropout: float = 0.5
    """How often training hides the wrong parse, lest the feedback parser merely repeat it."""
    look_ahead: float = 1.0
    """The weight of a loss that draws attention to the next word to be copied."""
    weight_decay: float = 0.3
    learning_rate: float = 0.02
    feedback_rate: float = 0.5
    """The feedback parser's share of that rate on the log, where it must stay fit to label."""
    decay: bool = True
    """Lower the learning rate in a line to zero over each stage."""
    averaged_steps: int = 60
    """Over about how many steps the weights that label, and are kept, are averaged."""
    clip_norm: float = 5.0
    batch_size: int = 32
    seed_epochs: int = 70
    log_epochs: int = 16
    rows_per_round: int = 256
    """How many rows are labelled at once before the parsers learn from them."""
    proposals: int = 12
    """Algorithm 2's N."""
    first_trust: float = 0.4
    last_trust: float = 0.9
    """The share of a round's labels, the surest, that is learned from, at the start and end."""
    retrain: bool = True
    """End by training the task parser anew on the last labels, rid of the early, worse ones."""
    task_weight: float = 0.3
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

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            may_be_zero = isinstance(value, bool) or name.endswith(("dropout", "ahead", "decay"))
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
        word_dropout=0.0,
        predicted_dropout=0.0,
        look_ahead=0.0,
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
        first_trust=1.0,
        last_trust=1.0,
        retrain=False,
        task_weight=1.0,
    ),
}
