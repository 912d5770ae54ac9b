"""What training learns, and what it must not see."""

import json
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from ccgctx import feedback
from ccgctx._util.archive import read_archive, write_archive
from ccgctx._util.errors import CcgctxError, InputError
from ccgctx.feedback import PRESETS, SYSTEMS, Example, Mention, Settings, tokenize

pytestmark = pytest.mark.usefixtures("one_torch_thread")
TINY = {
    "embedding_size": 8,
    "hidden_size": 8,
    "seed_epochs": 1,
    "log_epochs": 1,
    "max_form_tokens": 16,
    "last_proposals": 4,
}


@pytest.fixture
def trained_bytes(feedback_files, tmp_path, few_simulated_rows):
    def train(log, system="full", preset="default", seed=0):
        examples = feedback.read_examples(feedback_files[0])[:2]
        settings = replace(PRESETS[preset], **TINY)
        model = feedback.train(examples, log, system=system, settings=settings, seed=seed).model
        model.save(tmp_path / "model")
        return (tmp_path / "model").read_bytes()

    return train


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_system_sees_only_its_own_keys_of_a_log(feedback_files, trained_bytes, system):
    log = feedback.read_log(feedback_files[1])[:3]
    reference = trained_bytes(log, system)
    seen = {
        key
        for key in ("utterance", "parse", "predicted", "feedback")
        if trained_bytes([replace(row, **{key: "( Leak )"}) for row in log], system) != reference
    }
    extra = {"full": {"predicted", "feedback"}, "reject-predicted": {"predicted"}}
    assert seen == {"utterance", *extra.get(system, ())}


def test_the_seed_decides_the_model_under_the_paper_preset_too(feedback_files, trained_bytes):
    log = feedback.read_log(feedback_files[1])[:2]
    first, again, other = (trained_bytes(log, preset="paper", seed=seed) for seed in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize("name", ["Zora Quill", "Yann Weber"])
def test_a_pronoun_is_resolved_by_copying_from_the_mentions(feedback_model, name):
    assert not set(name.casefold().split()) & set(feedback_model.task_parser.vocabulary.words)
    mentions = (Mention("organization", "Cobalt Bank"), Mention("person", name))
    requests = [
        "where did she work before March",
        "show emails from her about pricing",
        "what did he send to Omar Ito",
        "find messages to him before 2010",
    ]
    parses = feedback_model.parse([Example(request, mentions) for request in requests])
    assert all(f" {name} )" in parse and "Cobalt" not in parse for parse in parses)
    [named] = feedback_model.parse([Example("where did Omar Ito work before March", mentions)])
    assert name not in named


def test_feedback_teaches_a_wording_that_the_seed_lacks(feedback_files, feedback_model):
    def row(name):
        return Example(
            f"dig out stuff aimed at {name}",
            parse=f"( FindEmail ( recipient {name} ) )",
            predicted=f"( FindEmail ( sender {name} ) )",
            feedback=f"no, {name} is the recipient",
        )

    names = [f"{a} {b}" for a in ("Ada", "Bo", "Dev", "Mei") for b in ("Gill", "Ito", "Lund")]
    log, unseen = [row(name) for name in names], [row("Zora Quill"), row("Omar Novak")]
    confirmed = Example("anything", predicted="( Novel )", confirmed=True)
    hopeless = Example("anything else", predicted="( (", confirmed=True)
    seed = feedback.read_examples(feedback_files[0])
    assert feedback.evaluate(feedback_model, unseen)["accuracy"] == 0
    training = feedback.learn_from_log(feedback_model, seed, [*log, confirmed, hopeless])
    assert feedback.evaluate(training.model, unseen)["accuracy"] == 100
    assert training.labels[-2:] == [tokenize("( Novel )"), None]
    assert training.skipped[-1] == training.labels.count(None)


def test_a_revision_is_never_the_rejected_parse(feedback_files, feedback_model):
    rows = [replace(r, predicted=r.parse) for r in feedback.read_examples(feedback_files[0])[:20]]
    assert all(new != row.parse for row, new in zip(rows, feedback_model.revise(rows), strict=True))


def test_embeddings_start_from_word_vectors(tmp_path):
    (tmp_path / "vectors").write_text("mail 1 2 3\n")
    settings = Settings(**TINY, learning_rate=1e-9)
    model = feedback.train(
        [Example("Mail", parse="a")], settings=settings, vectors=tmp_path / "vectors"
    ).model
    for parser in model.parsers:
        vector = parser.network.words.weight[parser.vocabulary.words["mail"]]
        assert vector.tolist() == pytest.approx([1, 2, 3])


def test_a_pretrained_encoder_reads_requests_and_is_found_again(feedback_files, tmp_path):
    build_encoder = runpy.run_path(Path(__file__).parents[1] / "words/test_encoder.py")[
        "build_encoder"
    ]
    folder = build_encoder(tmp_path / "encoder")
    examples, log = (
        feedback.read_examples(feedback_files[0])[:4],
        feedback.read_log(feedback_files[1])[:3],
    )
    model = feedback.train(examples, log, settings=Settings(**TINY), pretrained=folder).model
    model.save(tmp_path / "model")
    loaded = feedback.Model.load(tmp_path / "model")
    # Two unknown words of one shape, with the same affixes, differ only to the encoder.
    rows = [Example(f"qqq{middle}qqq", (Mention("person", ""),), feedback="no") for middle in "ab"]
    forms = [tokenize("( FindEmail )")] * 2
    for before, after in zip(model.parsers, loaded.parsers, strict=True):
        first, second = scores = after.score(rows, forms)
        assert first != second
        assert before.score(rows, forms) == pytest.approx(scores, abs=1e-3)
    build_encoder(folder, seed=1)
    with pytest.raises(InputError, match="not the weights"):
        feedback.Model.load(tmp_path / "model").parse(["hello"])


def test_a_saved_model_scores_the_same(feedback_files, feedback_model, feedback_model_file):
    rows = feedback.read_examples(feedback_files[2])[:10]
    forms = [tokenize(row.parse) for row in rows]
    loaded = feedback.Model.load(feedback_model_file)
    for before, after in zip(feedback_model.parsers, loaded.parsers, strict=True):
        assert np.array_equal(before.score(rows, forms), after.score(rows, forms))


@pytest.mark.parametrize(
    "damage",
    [
        lambda header, arrays: header["settings"].update(hidden_size=10**6),
        lambda header, arrays: header["settings"].update(beam_width=10**9),
        lambda header, arrays: header["parsers"][0]["symbols"].pop(),
        lambda header, arrays: header["parsers"].clear(),
        lambda header, arrays: arrays.popitem(),
        lambda header, arrays: arrays["0/words.weight"].fill(np.nan),
    ],
)
def test_a_damaged_model_is_refused(feedback_model_file, tmp_path, damage):
    header, arrays = read_archive(feedback_model_file, "feedback model", 2)
    damage(header, arrays)
    write_archive(tmp_path / "model", "feedback model", 2, header, arrays)
    with pytest.raises(InputError, match="damaged"):
        feedback.Model.load(tmp_path / "model")


def test_an_unknown_device_is_refused(feedback_model_file):
    with pytest.raises(CcgctxError, match="cannot use device 'abacus'"):
        feedback.Model.load(feedback_model_file, "abacus")


def test_a_value_that_is_not_copied_is_learned_from_the_word_that_cues_it():
    def row(room, word):
        slots = {"room": room, "state": word == "on"}
        form = json.dumps({"intent": "light", "slots": slots})
        return Example(f"turn {word} the light in the {room}", parse=form)

    seed = [row(room, word) for room in ("hall", "den", "office", "shed") for word in ("on", "off")]
    model = feedback.train(seed, system="self-training", settings=Settings(seed_epochs=12)).model
    assert feedback.evaluate(model, [row("attic", "on"), row("attic", "off")])["accuracy"] == 100
