"""Pretrained encoders, with a tiny one that is built here. Nothing is downloaded."""

import json
import os
import pickle
import shutil
import string
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest

import ccgctx
from ccgctx import CcgctxError, InputError, InputWarning, Parser
from ccgctx.example import example_files
from ccgctx.words import hub
from ccgctx.words.encoder import Encoder
from ccgctx.words.vectors import VectorFile

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
pytestmark = pytest.mark.filterwarnings("ignore::ccgctx.InputWarning")


def build_encoder(folder, seed=0, **changes):
    letters = [*string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase)]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", ".", *letters]
    folder.mkdir(exist_ok=True)
    (folder / "vocab.txt").write_text("\n".join(pieces))
    transformers.BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    torch.manual_seed(seed)
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=16,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=36,
    )
    config.update(changes)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return build_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module")
def encoded_parser(folder, example):
    return ccgctx.train(*example[:2], pretrained=folder)


@pytest.mark.parametrize(("has_bfloat16", "tolerance"), [(False, 1e-5), (True, 5e-4)])
def test_a_vector_is_the_mean_over_a_words_pieces_and_the_middle_layers(
    folder, monkeypatch, has_bfloat16, tolerance
):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": has_bfloat16})
    network = transformers.AutoModel.from_pretrained(folder)
    pieces = transformers.AutoTokenizer.from_pretrained(folder)("the owl", return_tensors="pt")
    layers = network(**pieces, output_hidden_states=True).hidden_states
    states = torch.stack(layers[1:3]).mean(dim=0)[0].detach().numpy()
    expected = [states[1], states[2:5].mean(axis=0)]
    vectors = Encoder(folder).encode([["the", "owl"]])
    assert vectors == pytest.approx(np.array(expected), abs=tolerance)


def test_a_sentence_past_the_window_gets_a_vector_for_every_word(folder):
    encoder, words = Encoder(folder), ["the", "owl", "sleeps"] * 40
    vectors = encoder.encode([words, ["the"]])
    assert np.abs(vectors).sum(axis=1).min() > 1
    # The first words see just the first window, which ends after 32 pieces.
    assert vectors[:6] == pytest.approx(encoder.encode([[*words[:10], "o"]])[:6], abs=1e-5)


def test_words_without_pieces_and_special_tokens_are_mere_unknown_words(folder):
    vectors = Encoder(folder).encode([["\u200b"], ["猫"], ["[SEP]"], ["x" * 90]])
    assert np.isfinite(vectors).all()
    assert vectors[0] == pytest.approx(vectors[1])


def test_a_vector_file_gives_back_any_rows():
    rows = np.random.default_rng(0).integers(-127, 128, size=(5_000, 3), dtype=np.int8)
    file = VectorFile(3, np.int8)
    file.append(rows[:10])
    file.append(rows[10:])
    wanted = np.array([4_999, 0, 2_000, 1_999, 0])
    assert file[wanted].tolist() == rows[wanted].tolist()
    assert file[4_990:6_000].tolist() == rows[4_990:].tolist()
    file.close()


def test_an_encoder_that_knows_nothing_does_no_harm(encoded_parser, trained, example):
    with_it, without = (
        ccgctx.evaluate(parser, example.gold).dependency_accuracy_no_punctuation
        for parser in (encoded_parser, trained("default"))
    )
    assert with_it > without - 1


def test_an_encoder_widens_the_search_unless_the_user_chose_one(encoded_parser, folder, example):
    default = ccgctx.Settings.of()
    assert encoded_parser.settings.parse_samples > default.parse_samples
    own = default.changed(parse_samples=7, burn_in=0, sweeps=1)
    parser = ccgctx.train(example.dictionary, example.sentences[:9], preset=own, pretrained=folder)
    assert parser.settings == own


def test_useless_vectors_are_called_out(folder, example):
    class Noise(Encoder):
        def encode(self, sentences):
            shape = sum(map(len, sentences)), self.width
            return np.random.default_rng(0).standard_normal(shape, np.float32)

    with pytest.warns(InputWarning, match="tells no more"):
        parser = ccgctx.train(*example[:2], pretrained=Noise(folder), burn_in=0, sweeps=1)
    assert parser.model.words.constants["word_power"] > 0.9


def test_an_encoder_that_knows_something_is_used(folder):
    """Its vectors give away each word's class, which the spelling hides."""
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abcdefgh"), 6)) for _ in range(400)]
    kinds = dict(zip(words, rng.integers(2, size=400).tolist(), strict=True))

    class Oracle(Encoder):
        def encode(self, sentences):
            signs = [2 * kinds[word] - 1.0 for sentence in sentences for word in sentence]
            return np.outer(signs, np.ones(self.width)).astype(np.float32)

    dictionary = {word: ["A", "B"][kinds[word]] for word in words[:300]}
    parser = ccgctx.train(dictionary, words[:300], pretrained=Oracle(folder))
    found = [str(analysis.derivation.category) for analysis in parser.parse_many(words[300:])]
    assert found == [["A", "B"][kinds[word]] for word in words[300:]]


def test_the_file_names_the_encoder_and_parses_alike(encoded_parser, folder, example, tmp_path):
    encoded_parser.save(tmp_path / "model")
    with zipfile.ZipFile(tmp_path / "model") as archive:
        assert json.loads(archive.read("header.json"))["encoder"]["name"] == str(folder.resolve())
    sentences = example.sentences[:40]
    expected = list(encoded_parser.parse_many(sentences))
    assert list(Parser.load(tmp_path / "model").parse_many(sentences, threads=1)) == expected
    copy = pickle.loads(pickle.dumps(encoded_parser))
    assert [copy.parse(s).derivation for s in sentences] == [a.derivation for a in expected]


def test_the_text_is_encoded_once_with_progress(folder, example, monkeypatch):
    encoder, tokens, stages = Encoder(folder), [], []
    encode = encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda s: tokens.append(sum(map(len, s))) or encode(s))
    ccgctx.train(*example[:2], pretrained=encoder, progress=lambda *step: stages.append(step[:3]))
    total = sum(map(len, example.sentences))
    assert sum(tokens) == total
    assert ("encoding", total, total) in stages


def test_changed_or_missing_weights_are_named(command, tmp_path):
    folder, (dictionary, text, _) = build_encoder(tmp_path / "encoder"), example_files()
    options = "--dictionary", dictionary, "--text", text, "--burn-in", 0, "--sweeps", 1
    assert command("train", *options, "--pretrained", folder, "-o", "model").exit_code == 0
    assert str(folder.resolve()) in command("inspect", "model").stdout
    build_encoder(folder, seed=1)
    assert (
        "not the weights that the model was trained with" in command("parse", "model", text).stderr
    )
    shutil.rmtree(folder)
    assert "cannot load the encoder" in command("parse", "model", text).stderr


@pytest.mark.parametrize("device", ["abacus", "meta", "cuda:99", "hpu", "xla", ""])
def test_an_unusable_device_is_one_line(folder, device):
    with pytest.raises(InputError, match=f"^cannot use the device '{device}': .{{5,300}}$"):
        Encoder(folder, device)


def test_a_downloaded_commit_is_loaded_without_the_hub(folder, monkeypatch):
    """The hub is asked only when a file is missing."""
    record = replace(Encoder(folder).record, name="some/model", revision="c0ffee")
    load, offline, is_on_disk = hub._load, [], True

    def from_folder(name, depth, revision, local_files_only=False):
        assert (name, revision) == ("some/model", "c0ffee")
        offline.append(local_files_only)
        if local_files_only and not is_on_disk:
            raise OSError("not downloaded")
        return load(folder, depth)

    monkeypatch.setattr(hub, "_load", from_folder)
    Encoder(record.name, like=record)
    is_on_disk = False
    Encoder(record.name, like=record)
    assert offline == [True, True, False]


def test_pickled_weights_and_a_folders_own_code_are_never_loaded(folder, tmp_path):
    pickled = shutil.copytree(folder, tmp_path / "pickled")
    torch.save({}, pickled / "pytorch_model.bin")
    (pickled / "model.safetensors").unlink()
    with pytest.raises(InputError, match="safetensors"):
        Encoder(pickled)
    custom = shutil.copytree(folder, tmp_path / "custom")
    (custom / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (custom / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="no code of its own"):
        Encoder(custom)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"max_position_embeddings": 4}, "too few positions"), ({"vocab_size": 9}, "more pieces")],
)
def test_an_encoder_that_cannot_run_is_refused(tmp_path, changes, cause):
    with pytest.raises(InputError, match=cause):
        Encoder(build_encoder(tmp_path, **changes))


def test_a_folder_without_a_tokenizer_is_refused(folder, tmp_path):
    for name in ("config.json", "model.safetensors"):
        shutil.copy(folder / name, tmp_path)
    with pytest.raises(InputError, match="tokenizer's files are missing"):
        Encoder(tmp_path)


def test_missing_weights_are_not_made_up(folder, tmp_path):
    shutil.copy(folder / "config.json", build_encoder(tmp_path, num_hidden_layers=1))
    with pytest.raises(InputError, match=r"weights lack encoder\.layer\.1"):
        Encoder(tmp_path)


def test_a_roberta_with_one_layer_and_few_positions(tmp_path):
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "Ġ", *string.ascii_lowercase]
    numbers = {piece: number for number, piece in enumerate(pieces)}
    transformers.RobertaTokenizer(vocab=numbers, merges=[]).save_pretrained(tmp_path)
    config = transformers.RobertaConfig(
        vocab_size=len(pieces),
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=8,
        max_position_embeddings=10,
    )
    transformers.RobertaForMaskedLM(config).save_pretrained(tmp_path)
    vectors = Encoder(tmp_path).encode([["the", "owl"] * 9])
    assert vectors.shape == (18, 8)
    assert vectors.any(axis=1).all()


def test_a_missing_extra_is_named(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(CcgctxError, match="needs the extra 'pretrained'"):
        Encoder(folder)


def test_no_network_is_one_message(tmp_path):
    dictionary, text, _ = example_files()
    arguments = ["train", "--dictionary", dictionary, "--text", text, "--pretrained", "some/model"]
    result = subprocess.run(
        [sys.executable, "-m", "ccgctx", *arguments, "-o", tmp_path / "model"],
        env=os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "needs the network" in result.stderr


@pytest.mark.skipif("CCGCTX_TEST_ENCODER" not in os.environ, reason="make test-encoder runs it")
def test_a_real_encoder_tags_unknown_words_better(example, tmp_path):
    few = {word: example.dictionary[word] for word in list(example.dictionary)[::2]}
    name = os.environ["CCGCTX_TEST_ENCODER"]
    ccgctx.train(few, example.sentences, pretrained=name).save(tmp_path / "model")
    parser = Parser.load(tmp_path / "model")
    assert len(parser.model.pretrained.record.revision) == 40
    with_it, without = (
        ccgctx.evaluate(each, example.gold).supertag_accuracy
        for each in (parser, ccgctx.train(few, example.sentences))
    )
    assert with_it > without
