"""Bringing a pretrained encoder into training."""

from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from ccgctx._util.errors import warn
from ccgctx._util.progress import Progress
from ccgctx.learn.corpus import Corpus
from ccgctx.settings import Settings
from ccgctx.words.encoder import Encoder
from ccgctx.words.learned.encoder_trust import encoder_trust
from ccgctx.words.protocol import TrainingSet
from ccgctx.words.vectors import Pretrained, encode_text

LEAST_SCALE = 0.1
"""Vectors that seem useless are shrunk this far, so that the networks hardly fit their noise."""
THOROUGH_SEARCH = {"parse_samples": 100, "parse_beam": 3e-5}
"""Beside the encoder's time, a wider search costs little. It replaces only the default one."""


def with_vectors(
    data: TrainingSet,
    corpus: Corpus,
    encoder: Encoder,
    pool: Executor,
    threads: int,
    show: Progress,
    files: ExitStack,
) -> tuple[TrainingSet, Pretrained]:
    """The text is encoded once, into a temporary file that `files` closes."""
    pretrained, vectors = encode_text(encoder, corpus.sentences, pool, 2 * threads, show)
    files.callback(vectors.close)
    trust = encoder_trust(replace(data, vectors=vectors))
    if trust < 1:
        scale = np.float32(max(trust, LEAST_SCALE))
        vectors = vectors.converted(lambda rows: (scale * rows).round().astype(np.int8))
        files.callback(vectors.close)
        pretrained = replace(pretrained, scale=scale * pretrained.scale)
    if trust < LEAST_SCALE:
        warn(
            f"the encoder {encoder.record.name} tells no more about the dictionary's words than "
            "their spelling does; a model without it would be faster, and probably as good"
        )
    settings = data.settings
    if all(getattr(settings, name) == getattr(Settings, name) for name in THOROUGH_SEARCH):
        settings = settings.changed(**THOROUGH_SEARCH)
    return replace(data, settings=settings, vectors=vectors, encoder_trust=trust), pretrained
