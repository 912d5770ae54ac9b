"""Seconds through the Python API. It uses only what every release has; see `Build.call`."""

import json
import sys
import time

import ccgctx


def train_and_evaluate(dictionary, text, gold, preset, threads):
    train, evaluate = ccgctx.train, ccgctx.evaluate  # each is imported on first use
    start = time.perf_counter()
    sentences = [tokens for _, tokens in ccgctx.read_text(text)]
    entries = ccgctx.read_dictionary(dictionary)
    parser = train(entries, sentences, preset=preset, threads=int(threads))
    trained = time.perf_counter()
    scores = evaluate(parser, ccgctx.read_sentences(gold), threads=int(threads))
    heads = scores.dependency_accuracy_no_punctuation
    return trained - start, time.perf_counter() - trained, heads


def parse(model, text, threads):
    """The whole text, with a parser that has seen none of it; then its first sentence again."""
    parser = ccgctx.Parser.load(model)
    sentences = [tokens for _, tokens in ccgctx.read_text(text)]
    parser.parse(["."])  # part of the loading waits for this
    start = time.perf_counter()
    list(parser.parse_many(sentences, int(threads)))
    parsed = time.perf_counter()
    parser.parse(sentences[0])
    return parsed - start, time.perf_counter() - parsed


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
