"""The model file. It holds everything that decides the model's parses."""

from typing import Any

import numpy as np

from ccgctx._util.archive import (
    Arrays,
    arrays_under,
    checking,
    prefixed,
    read_archive,
    require,
    write_archive,
)
from ccgctx._util.files import StrPath
from ccgctx._util.sparse import Rows
from ccgctx.chart.contexts import ContextFactor
from ccgctx.chart.counts import Counts
from ccgctx.chart.weights import Weights
from ccgctx.grammar.category import parse_category
from ccgctx.grammar.meanings import meaning_from_json, meaning_to_json
from ccgctx.grammar.tables import Tables
from ccgctx.model.migration import MIGRATIONS
from ccgctx.model.report import Report, SweepReport
from ccgctx.model.trained import Model
from ccgctx.settings import Settings
from ccgctx.text.fusion import Fusions
from ccgctx.text.vocabulary import Vocabulary
from ccgctx.words.learned.attachments import AttachmentFactor
from ccgctx.words.learned.model import LearnedWords
from ccgctx.words.published.dirichlet import PublishedWords

KIND = "ccgctx model"
VERSION = 2

_FACTORS: dict[str, Any] = {"contexts": ContextFactor, "attachments": AttachmentFactor}
"""The tree factors that a file can keep. Each has `constants`, `arrays` and `restore`."""


def save_model(model: Model, path: StrPath) -> None:
    names = {kind: name for name, kind in _FACTORS.items()}
    factors: dict[str, Any] = {names[type(factor)]: factor for factor in model.factors}
    header = {
        "settings": model.settings.to_dict(),
        "report": vars(model.report),
        "categories": [category.text for category in model.tables.categories],
        "tag_count": model.tables.tag_count,
        "words": model.vocabulary.words,
        "meanings": [
            [word, category.text, meaning_to_json(meaning)]
            for (word, category), meaning in model.vocabulary.meanings.items()
        ],
        "complete": list(model.vocabulary.complete),
        "word_model": model.words.constants,
        "factors": {name: factor.constants for name, factor in factors.items()},
        "encoder": model.pretrained and vars(model.pretrained.record),
    }
    arrays: dict[str, Any] = {
        "productions": model.tables.productions,
        "head_side": model.tables.head_side,
        "frequency": model.vocabulary.frequency,
        "merits": model.merits,
        **prefixed("listed", vars(model.vocabulary.listed)),
        **prefixed("learned", vars(model.learned)),
        **prefixed("words", model.words.arrays),
        **prefixed("counts", model.counts.arrays),
        **prefixed("weights", vars(model.weights)),
    }
    if model.pretrained:
        arrays |= {"encoder.mean": model.pretrained.mean, "encoder.scale": model.pretrained.scale}
    if model.ud:
        header["ud"] = model.ud.constants
        arrays |= prefixed("ud", model.ud.arrays)
    if model.fusions:
        header["fusions"] = vars(model.fusions)
    for name, factor in factors.items():
        arrays |= prefixed(name, factor.arrays)
    write_archive(path, KIND, VERSION, header, arrays, packed=True)


def load_model(path: StrPath, device: str = "cpu") -> Model:
    header, arrays = read_archive(path, KIND, VERSION, MIGRATIONS)
    with checking(path, KIND):
        return _checked_model(header, arrays, device)


def _checked_model(header: dict[str, Any], arrays: Arrays, device: str) -> Model:
    """The kernels trust their indices, so every array is checked here first."""
    settings = Settings.from_dict(header["settings"])
    categories = [parse_category(text) for text in header["categories"]]
    tables = Tables(categories, header["tag_count"], arrays["productions"], arrays["head_side"])
    tables.check()

    words, tags = header["words"], categories[: tables.tag_count]
    listed, learned = (Rows(**arrays_under(name, arrays)) for name in ("listed", "learned"))
    learned.check(len(words), len(tags))
    meanings = {
        (word, parse_category(text)): meaning_from_json(fields, parse_category(text))
        for word, text, fields in header.get("meanings", ())
    }
    complete = header.get("complete", ())
    vocabulary = Vocabulary(words, arrays["frequency"], listed, tags, meanings, complete)
    vocabulary.check()
    pretrained, width = None, 0
    if header["encoder"] is not None:
        from ccgctx.words.encoder import EncoderRecord
        from ccgctx.words.vectors import Pretrained

        record = EncoderRecord(**header["encoder"])
        pretrained = Pretrained(record, arrays["encoder.mean"], arrays["encoder.scale"], device)
        width = len(pretrained.mean)
        require(pretrained.mean, np.float32, (width,))
        require(pretrained.scale, np.float32, (width,), 0)
    ud = None
    if "ud" in header:
        from ccgctx.words.ud.model import UDModel

        ud = UDModel(vocabulary, width, header["ud"], arrays_under("ud", arrays))
    stored = header["word_model"], arrays_under("words", arrays)

    weights = Weights(**arrays_under("weights", arrays))
    require(weights.productions, np.float64, (len(tables.productions),), high=1e-6)
    require(weights.root, np.float64, (len(categories),), -np.inf, 1e-6)
    require(arrays["merits"], np.float32, (len(categories),), 1e-30, 1)

    if list(header["factors"]) != [name for name in _FACTORS if arrays_under(name, arrays)]:
        raise ValueError("the tree factors are not those that the header lists")
    report = header["report"]
    return Model(
        settings,
        tables,
        vocabulary,
        pretrained,
        PublishedWords(vocabulary, learned, *stored)
        if settings.words == "published"
        else LearnedWords(vocabulary, width, *stored),
        weights,
        arrays["merits"],
        [
            _FACTORS[name].restore(constants, arrays_under(name, arrays), tables, width)
            for name, constants in header["factors"].items()
        ],
        ud,
        Fusions(**header["fusions"]) if "fusions" in header else None,
        learned,
        Counts.of_arrays(arrays_under("counts", arrays), tables),
        Report(
            int(report["gold_trees"]),
            {reason: int(count) for reason, count in report["left_out"].items()},
            [SweepReport(int(used), *map(float, rest)) for used, *rest in report["history"]],
        ),
    )
