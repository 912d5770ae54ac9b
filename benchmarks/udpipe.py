"""UDPipe 1 at its default settings, as a peer.

It is slow to train, so each model is kept in `STORE`, with the processor seconds that it took.
"""

import time
from pathlib import Path

from ufal import udpipe

STORE = Path("build/udpipe")


class Parser:
    """It tags and parses the words of CoNLL-U."""

    def __init__(self, trees: Path) -> None:
        model, seconds = (STORE / f"{trees.stem}.{kind}" for kind in ("udpipe", "seconds"))
        if not seconds.exists():
            STORE.mkdir(parents=True, exist_ok=True)
            began = time.process_time()
            model.write_bytes(_train(trees))
            seconds.write_text(str(time.process_time() - began))
        self.training_seconds = float(seconds.read_text())
        self._model, default = udpipe.Model.load(str(model)), udpipe.Pipeline.DEFAULT
        self._pipeline = udpipe.Pipeline(self._model, "conllu", default, default, "conllu")

    def write(self, test: Path, output: Path) -> None:
        output.write_text(self._pipeline.process(test.read_text("utf-8")), "utf-8")


def _train(trees: Path) -> bytes:
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(trees.read_text("utf-8"))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    trainer = udpipe.Trainer
    options = trainer.NONE, trainer.DEFAULT, trainer.DEFAULT  # tokenizer, tagger, parser
    return trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *options)
