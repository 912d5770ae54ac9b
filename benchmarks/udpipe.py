"""UDPipe 1 at its default settings, as a peer. It is slow to train, so its results are kept."""

import json
import time
from pathlib import Path

STORE = Path("build/udpipe")


def run(trees: Path, test: Path) -> tuple[Path, dict[str, float]]:
    """Its tags and parses of the test file's words, and the CPU seconds to train and to parse."""
    output = STORE / f"{trees.stem}.{test.name}"
    costs = output.with_suffix(".json")
    if not costs.exists():
        STORE.mkdir(parents=True, exist_ok=True)
        seconds = _train_and_parse(trees, test, output)
        costs.write_text(json.dumps(seconds))
    return output, json.loads(costs.read_text())


def _train_and_parse(trees: Path, test: Path, output: Path) -> dict[str, float]:
    from ufal import udpipe

    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(trees.read_text("utf-8"))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    began = time.process_time()
    trainer, path = udpipe.Trainer, output.with_suffix(".udpipe")
    options = trainer.NONE, trainer.DEFAULT, trainer.DEFAULT  # tokenizer, tagger, parser
    path.write_bytes(trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *options))
    trained = time.process_time()
    model, default = udpipe.Model.load(str(path)), udpipe.Pipeline.DEFAULT
    pipeline = udpipe.Pipeline(model, "conllu", default, default, "conllu")
    output.write_text(pipeline.process(test.read_text("utf-8")), "utf-8")
    return {"train": trained - began, "parse": time.process_time() - trained}
