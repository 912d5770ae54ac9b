"""The feedback parser's figures on Snips, one line of JSON for each run.

    python benchmarks/feedback_snips.py snips-two-intents.jsonl --foreign snips-all.jsonl
    python benchmarks/feedback_snips.py snips-two-intents.jsonl --system cold-start

It trains as `ccgctx feedback experiment` does, with a log of 1,700 rows, and also measures the
confidence of `full`. All feedback is simulated.
"""

import argparse
import json
import time

import numpy as np

from ccgctx import feedback
from ccgctx.feedback.experiment.runs import measure, split_rows, train_system
from ccgctx.feedback.model import exact_matches
from ccgctx.feedback.settings import DEFAULT, REFERENCES
from ccgctx.feedback.training import Start

LOG_ROWS = 1_700
FOREIGN_ROWS = 500
# Model-labelled, and in neither the parser's own generator nor the experiment's simulator.
HELD_BACK_WORDINGS = {
    "intent": (
        "my request had to do with {name}",
        "{name} is what I'm after",
        "forget {old_name}, go with {name}",
        "why {old_name}?",
    ),
    "name": (
        "file {value} under {name}",
        "{value} happens to be a {name}",
        "you took {value} for a {old_name} but it describes the {name}",
        "{value} was supposed to fill the {name} field",
        "regarding the {name}, go with {value}",
        "that so-called {old_name} is in fact a {name}",
        "since when is {value} a {old_name}?",
    ),
    "value": (
        "the {name} reads {value}",
        "where you wrote {old_value}, write {value}",
        "my exact words were {value}",
        "go with {value} over {old_value}",
        "{value} is how the {name} goes",
        "something is amiss with the {name}",
    ),
    "both": (
        "file {value} under {name}",
        "scrap the {old_name}, the real {name} being {value}",
        "{value} was supposed to fill the {name} field",
        "regarding the {name}, go with {value}",
        "my exact words were {value}",
    ),
    "missing": (
        "whatever happened to the {name} {value}?",
        "I gave {value} as a {name} and you overlooked it",
        "{value} was supposed to fill the {name} field",
        "there ought to be a {name} too, namely {value}",
        "you overlooked {value}",
        "I see no sign of the {name}",
    ),
    "extra": (
        "scrap the {old_name}",
        "{old_value} has no business being there",
        "who said anything about a {old_name}?",
        "erase {old_value} from the {old_name}",
        "pay no attention to {old_value}",
    ),
}


def cold_start(split, seed, settings):
    """Correction accuracy on the held-back wordings, with and without them in the seed rows."""
    simulated = feedback.simulate_feedback(split.examples, split.held_out, seed, HELD_BACK_WORDINGS)
    examples, held_out = ([row.example for row in rows] for rows in simulated)
    wrong = [
        row
        for row in held_out
        if not row.confirmed and not exact_matches([row], [row.predicted])[0]
    ]
    plain = [feedback.Example(row.utterance, row.mentions, row.parse) for row in examples]
    [seeded] = train_system(split, "seed-only", [0], settings, seed)
    task_parser, scores = seeded.model.task_parser, {}
    for name, rows in (("with_feedback", examples), ("without", plain)):
        second = Start(tuple(rows), settings, seed).second_parser(task_parser, True)
        model = feedback.Model("full", task_parser, second)
        scores[name] = 100 * np.mean(exact_matches(wrong, model.revise(wrong)))
    return scores


def confidence(model, rows, foreign):
    parses, chances, known = map(np.array, zip(*model.answer(rows), strict=True))
    right, order = np.array(exact_matches(rows, parses.tolist())), np.argsort(chances)
    tenths = np.array_split(order, 10)
    scores = {
        "errors_in_last_fifth": (~right[order[: len(rows) // 5]]).sum() / (~right).sum(),
        "mean_confidence": chances.mean(),
        "calibration_error": np.mean([abs(right[i].mean() - chances[i].mean()) for i in tenths]),
        "unknown": 1 - known.mean(),
        "accuracy_when_known": right[known].mean(),
    }
    if foreign:
        scores["foreign_unknown"] = np.mean([not answer.known for answer in model.answer(foreign)])
    return {name: 100 * score for name, score in scores.items()}


def foreign_rows(path, rows, development):
    """Requests whose intent none of `rows` has. Development and test get different ones."""
    intents = {feedback.tokenize(row.parse)[1] for row in rows}
    others = [
        r for r in feedback.read_examples(path) if feedback.tokenize(r.parse)[1] not in intents
    ]
    own = others[0 if development else 1 :: 2]
    return [own[i] for i in np.random.default_rng(0).permutation(len(own))[:FOREIGN_ROWS]]


def run(split, system, seed, settings, pretrained, foreign):
    if system == "cold-start":
        return cold_start(split, seed, settings)
    began = time.process_time()
    [training] = train_system(split, system, [LOG_ROWS], settings, seed, pretrained=pretrained)
    scores, model, rows = {"seconds": time.process_time() - began}, training.model, split.held_out
    if system != "full":
        return scores | {"accuracy": 100 * np.mean(exact_matches(rows, model.parse(rows)))}
    scores |= measure(training, split, split.log, system, seed)
    return scores | confidence(model, rows, foreign)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--foreign", metavar="FILE", help="Rows with other intents too.")
    parser.add_argument("--system", nargs="+", default=[*feedback.SYSTEMS, *REFERENCES])
    parser.add_argument("--seed", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--pretrained", metavar="NAME")
    parser.add_argument("--development", action="store_true")
    arguments = parser.parse_args()
    rows, design = (
        feedback.read_examples(arguments.data),
        feedback.Design(development=arguments.development),
    )
    foreign = arguments.foreign and foreign_rows(arguments.foreign, rows, arguments.development)
    encoder = None
    if arguments.pretrained:
        from encoders import STORE, keeping_encoder

        STORE.parent.mkdir(exist_ok=True)
        encoder = keeping_encoder(arguments.pretrained)
    for seed in arguments.seed:
        split = split_rows(rows, design, seed)
        for system in arguments.system:
            scores = run(split, system, seed, DEFAULT, encoder, foreign)
            print(json.dumps({"system": system, "seed": seed, **scores}), flush=True)


if __name__ == "__main__":
    main()
