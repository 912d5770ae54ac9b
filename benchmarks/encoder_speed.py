"""What a pretrained encoder costs: the tables of docs/encoders.md. Run it on an idle machine.

python benchmarks/encoder_speed.py SHARED [--precision] [--million]
"""

import argparse
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import torch
import transformers
from tasks import ENGLISH
from timing import THIS, command, show

import ccgctx

XLM_R, SMALL = "FacebookAI/xlm-roberta-base", "sentence-transformers/all-MiniLM-L6-v2"
PARSED_SENTENCES, PLAIN_BATCH = 600, 32


def plain_seconds(sentences) -> float:
    """The whole encoder in float32 on one thread. Sorting by length keeps the padding small."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    tokenizer = transformers.AutoTokenizer.from_pretrained(XLM_R)
    network = transformers.AutoModel.from_pretrained(XLM_R, dtype="float32")
    torch.set_num_threads(1)
    began = time.process_time()
    pieces = sorted(tokenizer(sentences, is_split_into_words=True).input_ids, key=len)
    with torch.inference_mode():
        for first in range(0, len(pieces), PLAIN_BATCH):
            batch = {"input_ids": pieces[first : first + PLAIN_BATCH]}
            network(**tokenizer.pad(batch, return_tensors="pt"))
    return time.process_time() - began


def parsing_seconds(model: Path, sentences) -> tuple[float, float]:
    """On one thread, in all and within the encoder."""
    parser = ccgctx.Parser.load(model)
    parser.parse("Load the encoder")
    encoder, within = parser.model.pretrained.encoder, []
    encode = encoder.encode

    def timed(batch):
        began = time.thread_time()
        vectors = encode(batch)
        within.append(time.thread_time() - began)
        return vectors

    encoder.encode = timed
    began = time.process_time()
    with tempfile.TemporaryFile("w", encoding="utf-8") as stream:
        ccgctx.write_analyses(parser.parse_many(sentences, threads=1), stream, "auto")
    return time.process_time() - began, sum(within)


def xlm_r_rows(corpora: Path, scratch: Path, repeats: int):
    (dictionary, text, _), model, one = ENGLISH.files(corpora), scratch / "xlm-r", scratch / "one"
    yield f"Train {ENGLISH}", _cost(THIS.train(dictionary, text, model, "--pretrained", XLM_R))
    sentences = [list(gold.words) for gold in ENGLISH.load(corpora, "test")["gold"]]
    sentences = sentences[:PARSED_SENTENCES]
    one.write_text(" ".join(sentences[0]), "utf-8")
    cold = command("parse", model, one, repeats=repeats)
    yield "Parse one sentence, from a cold start", _cost(cold)
    (ours, within), plain = parsing_seconds(model, sentences), plain_seconds(sentences)
    words = sum(map(len, sentences))
    yield "Parse, one thread", f"{words / ours:,.0f} words/s"
    yield "A plain `transformers` call, one thread", f"{words / plain:,.0f} words/s"
    yield "Ratio", f"{plain / ours:.1f}"
    yield "Share of parsing outside the encoder", f"{1 - within / ours:.0%}"


def growth_rows(corpora: Path, scratch: Path, copies: int):
    """With a small encoder: so many copies of the English text, and a tenth of that."""
    (dictionary, text, _), model, part = ENGLISH.files(corpora), scratch / "small", scratch / "part"
    lines, costs = text.read_text("utf-8").splitlines() * copies, []
    for chosen in (lines[: len(lines) // 10], lines):
        part.write_text("\n".join(chosen), "utf-8")
        training = THIS.train(dictionary, part, model, "--pretrained", SMALL)
        parsing = command("parse", model, part, "--tokenized", "--format", "auto", "--threads", 2)
        costs.append((training.processor_seconds, parsing.processor_seconds))
        yield f"{sum(len(line.split()) for line in chosen):,}", _cost(training), _cost(parsing)
    ratios = (large / small for small, large in zip(*costs, strict=True))
    yield "Ratio of processor seconds", *(f"{ratio:.1f}" for ratio in ratios)


def precision_rows(corpora: Path, model: Path):
    """One model parses the dev file, as this processor allows and as if it had no bfloat16."""
    gold = ENGLISH.load(corpora, "dev")["gold"]
    has_bfloat16 = torch.cpu.get_capabilities().get("avx512_bf16")
    for name in ["float32", *["bfloat16"] * bool(has_bfloat16)]:
        with patch("torch.cpu.get_capabilities", return_value={"avx512_bf16": name == "bfloat16"}):
            scores = ccgctx.evaluate(ccgctx.Parser.load(model), gold)
        figures = scores.dependency_accuracy_no_punctuation, scores.labelled_accuracy
        yield name, *(f"{figure:.2f}" for figure in figures)


def _cost(cost) -> str:
    return f"{cost.seconds:.1f} s ({cost.processor_seconds:.1f}), {cost.megabytes:,.0f} MB"


def speed(shared: Path, repeats: int = 3, precision: bool = False, copies: int = 1) -> None:
    corpora = shared / "corpora"
    with tempfile.TemporaryDirectory() as folder:
        show(["With XLM-R", ""], xlm_r_rows(corpora, Path(folder), repeats))
        if precision:
            show(["Precision", "Heads", "Labelled"], precision_rows(corpora, Path(folder, "xlm-r")))
        show(["Tokens, with MiniLM", "Train", "Parse"], growth_rows(corpora, Path(folder), copies))


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("shared", type=Path)
    options.add_argument("--precision", action="store_true", help="also score each precision")
    options.add_argument("--million", action="store_true", help="grow the text to a million tokens")
    arguments = options.parse_args()
    speed(arguments.shared, precision=arguments.precision, copies=11 if arguments.million else 1)
