"""A damaged model file gives a clean error, or else a model that is safe to parse with."""

import contextlib
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import ccgctx
from ccgctx import InputError, Parser
from ccgctx._util.archive import read_archive, write_archive
from ccgctx.model.file import KIND, VERSION

SENTENCES = ["the man saw a zebra in the garden .", "of of the", "Zebras"]


@pytest.fixture
def path(preset_parser, tmp_path):
    preset_parser.save(tmp_path / "model")
    return tmp_path / "model"


def test_a_saved_model_is_the_same_model(preset_parser, path):
    loaded = Parser.load(path)
    assert (loaded.settings, loaded.report) == (preset_parser.settings, preset_parser.report)
    assert loaded.dictionary == preset_parser.dictionary
    assert list(loaded.parse_many(SENTENCES)) == list(preset_parser.parse_many(SENTENCES))
    loaded.save(path.with_name("again"))
    assert path.with_name("again").read_bytes() == path.read_bytes()


def test_a_failed_save_leaves_the_old_file(preset_parser, path, monkeypatch):
    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr(np, "save", full_disk)
    with pytest.raises(InputError, match="No space left"):
        preset_parser.save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_truncation_and_changed_bytes_are_caught(preset_parser, path):
    whole, rng = path.read_bytes(), np.random.default_rng(0)
    for place in rng.integers(len(whole), size=30):
        path.write_bytes(whole[:place])
        with pytest.raises(InputError, match="damaged"):
            Parser.load(path)
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        # Some bytes of a zip file, such as its dates, mean nothing.
        with contextlib.suppress(InputError):
            Parser.load(path).save(path)
            assert path.read_bytes() == whole


def alterations(array, rng):
    yield array[:-1]
    yield array.ravel()[:0]
    yield array[None]
    yield array.astype(np.float16) if array.dtype.kind == "i" else np.zeros(array.shape, np.int8)
    if array.dtype.kind in "if":
        yield np.zeros_like(array)
        yield rng.permutation(array)
        extremes = [np.nan, np.inf, -1e30] if array.dtype.kind == "f" else [-2, -1, 1, 127]
        for value in extremes:
            altered = array.copy()
            altered.flat[rng.integers(array.size, size=3)] = value
            yield altered


def is_refused(path, header, arrays):
    write_archive(path, KIND, VERSION, header, arrays)
    try:
        parser = Parser.load(path)
    except InputError:
        return True
    assert all(
        analysis.derivation.heads().count(0) == 1 for analysis in parser.parse_many(SENTENCES, 1, 2)
    )
    ccgctx.word_categories(parser, "dog")
    return False


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_altered_arrays_with_good_checksums_never_crash(path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)
    header, arrays = read_archive(path, KIND, VERSION)
    rng = np.random.default_rng(0)
    for name, array in arrays.items():
        refused = [is_refused(path, header, arrays | {name: a}) for a in alterations(array, rng)]
        assert all(refused[:4]), name


@pytest.mark.parametrize("value", [None, 3, -1, "x", [], {}, ["S"], [None]])
def test_altered_headers_are_refused(path, value):
    header, arrays = read_archive(path, KIND, VERSION)
    changed = [key for key in header if header[key] != value]
    if value in ([], {}):
        changed.remove("meanings")  # a model need have none
    assert all(is_refused(path, header | {key: value}, arrays) for key in changed)


def test_a_pickle_is_never_loaded(path):
    with zipfile.ZipFile(path, "a") as archive, archive.open("extra.npy", "w") as member:
        np.save(member, np.array([Path()], dtype=object), allow_pickle=True)
    with pytest.raises(InputError, match="damaged"):
        Parser.load(path)


def test_a_newer_format_says_to_upgrade(tmp_path):
    write_archive(tmp_path / "model", KIND, VERSION + 1, {}, {})
    with pytest.raises(InputError, match="upgrade ccgctx"):
        Parser.load(tmp_path / "model")


@pytest.mark.parametrize(
    ("name", "heads", "score"),
    [
        ("default-1", [3, 1, 0, 3, 4], 3.6856),
        ("paper-1", [4, 3, 1, 0, 4], -14.2213),
        ("default-2", [3, 1, 0, 3, 4], -2.8812),
        ("paper-2", [4, 3, 1, 0, 4], -14.2213),
    ],
)
def test_the_files_of_every_released_format_still_parse_alike(name, heads, score):
    parser = Parser.load(Path(__file__).parent / "models" / f"{name}.model")
    analysis = parser.parse("the fox saw the owl")
    assert analysis.derivation.heads() == heads
    assert analysis.score == pytest.approx(score, abs=1e-3)


def test_a_format_1_model_can_be_saved_again(tmp_path):
    parser = Parser.load(Path(__file__).parent / "models" / "default-1.model")
    parser.save(tmp_path / "model")
    assert list(Parser.load(tmp_path / "model").parse_many(SENTENCES)) == list(
        parser.parse_many(SENTENCES)
    )


def altered(value):
    """Another value of the same kind, or `None` for what is not a number or a group of them."""
    if type(value) in (int, float):
        return value * 3 + 1
    if isinstance(value, tuple) and value and None not in (parts := [*map(altered, value)]):
        return value._make(parts) if hasattr(value, "_make") else tuple(parts)
    return None


@pytest.mark.parametrize("name", ["default", "paper", "default-1", "paper-1"])
def test_no_constant_in_the_code_changes_a_saved_models_parses(
    name, trained, example, tmp_path, monkeypatch
):
    path = Path(__file__).parent / "models" / f"{name}.model"
    if not path.exists():
        trained(name).save(path := tmp_path / "model")
    sentences = [*SENTENCES, "The Zebra of", *example.sentences[:30]]
    before = list(Parser.load(path).parse_many(sentences, nbest=2))
    # These name or mark things, and are no more a choice than the number of a tree's children.
    structural = {"VERSION", "NO_CHILD", "NO_DEPENDENT", "UNKNOWN", "START", "_ROOT_EDGE"}
    structural |= {"_SENTENCE", "FIRST_DISTANCE_OUTPUT", "UNIT_MULTIPLE"}
    layers = ("chart", "decode", "learn", "model", "parser", "settings", "words", "text.vocabulary")
    edited = 0
    for module in [
        m
        for key, m in sys.modules.items()
        if key.removeprefix("ccgctx.").startswith(layers) and key.startswith("ccgctx.")
    ]:
        for constant, value in list(vars(module).items()):
            if constant.isupper() and constant not in structural and altered(value) is not None:
                monkeypatch.setattr(module, constant, altered(value))
                edited += 1
    defaults = ccgctx.Settings.__init__.__defaults__
    monkeypatch.setattr(ccgctx.Settings.__init__, "__defaults__", tuple(map(altered, defaults)))
    assert edited > 10
    assert list(Parser.load(path).parse_many(sentences, nbest=2)) == before


def test_context_tables_hold_only_what_the_trees_say(trained):
    model = trained("default").model
    contexts = 2 * len(model.tables.categories) * (model.tables.tag_count + 1)
    assert len(model.factors[0].learned.value) < contexts / 10
    assert len(model.counts.contexts.value) < contexts / 10
