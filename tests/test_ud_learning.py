"""What a model learns from UD trees: their conventions, and their fused words."""

import io
import itertools
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from test_model_file import alterations
from test_ud import is_projective
from test_ud_output import is_tree, table

import ccgctx
from ccgctx import Bracketed, InputError, Parser, ud_tree
from ccgctx._util.archive import read_archive, write_archive
from ccgctx.model.file import KIND, VERSION
from ccgctx.words.ud._eisner import best_heads

NOUNS = ["cane", "gatto", "libro", "prato", "fiume"]


def conllu(*rows):
    """A row is `form UPOS head relation`, or a multiword token's `range form`."""
    lines, number = [], itertools.count(1)
    for cells in map(str.split, rows):
        if len(cells) == 2:
            lines.append("\t".join([*cells, *"_" * 8]))
        else:
            form, upos, head, relation = cells
            lines.append(f"{next(number)}\t{form}\t_\t{upos}\t_\t_\t{head}\t{relation}\t_\t_")
    return "\n".join(lines) + "\n\n"


def treebank():
    for first, second in itertools.permutations(NOUNS, 2):
        start = "Ada PROPN 2 nsubj", "vede VERB 0 root", "il DET 4 det", f"{first} NOUN 2 obj"
        last = f"{second} NOUN"
        yield conllu(*start, "5-6 del", "di ADP 7 case", "il DET 7 det", f"{last} 4 nmod:poss")
        yield conllu(*start, "con ADP 7 case", "il DET 7 det", f"{last} 2 obl:with")
    for verb in ("veder", "sentir", "amar"):
        start = "Ada PROPN 3 nsubj", "deve AUX 3 aux", f"3-4 {verb}lo"
        yield conllu(*start, f"{verb} VERB 0 root", "lo PRON 3 obj")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ud")
    (folder / "trees.conllu").write_text("".join(treebank()))
    trees = ccgctx.read_treebank(folder / "trees.conllu")
    ccgctx.train({}, ["Ada vede il topo del cane"], trees=trees).save(folder / "model")
    return folder / "model"


@pytest.fixture(scope="module")
def parser(path):
    return Parser.load(path)


def test_a_saved_model_writes_its_treebanks_own_relations(parser):
    heads, relations, upos = ud_tree(parser.parse("Ada vede il topo con il ragno"))
    assert heads == [2, 0, 4, 2, 7, 7, 2]
    assert relations == ["nsubj", "root", "det", "obj", "case", "det", "obl:with"]
    assert upos == ["PROPN", "VERB", "DET", "NOUN", "ADP", "DET", "NOUN"]
    assert "topo" in parser.model.vocabulary.words
    assert "del" not in parser.model.vocabulary.words


def test_a_stored_file_still_writes_the_same_trees():
    """Trained as `path` trains. The rules alone would give `nmod`, `obl`, and `ADV` for `deve`."""
    parser = Parser.load(Path(__file__).parent / "models" / "ud-2.model")
    first = parser.parse("Ada vede il topo del ragno con il cane")
    second = parser.parse("Ada deve toccarlo")
    assert first.ud.heads == [2, 0, 4, 2, 7, 7, 4, 10, 10, 4]
    assert first.ud.relations[4:] == ["case", "det", "nmod:poss", "case", "det", "obl:with"]
    assert second.sentence.words == ["Ada", "deve", "toccar", "lo"]
    assert second.ud.upos == ["PROPN", "AUX", "VERB", "PRON"]


def test_a_tree_does_not_depend_on_its_batch(parser):
    sentences = ["Ada vede il topo del cane", "Ada", "con il", "deve amarlo Ada ora"]
    together = [each.ud for each in parser.parse_many(sentences, nbest=3) if each.rank == 1]
    assert together == [parser.parse(sentence).ud for sentence in sentences]
    assert all(is_tree(tree.heads) for tree in together)
    assert pickle.loads(pickle.dumps(parser)).parse(sentences[0]).ud == together[0]


@pytest.mark.parametrize(
    "text",
    [r"Ada vede il cane [[con :: (NP\NP)/NP]] il gatto", "Ada vede [[il cane con il gatto]]"],
)
def test_a_correction_outvotes_the_networks(parser, text):
    assert ud_tree(parser.parse("Ada vede il cane con il gatto")).heads[-1] == 2
    assert ud_tree(parser.parse(Bracketed.parse(text, parser.split))).heads[-1] == 4


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Del cane, del.", "Di il cane , di il ."),
        ("DEL", "DI IL"),
        ("deve toccarlo", "deve toccar lo"),
        ("Carlo vede il cavallo", "Carlo vede il cavallo"),
    ],
)
def test_fused_words_are_split_as_the_treebank_does(parser, text, words):
    assert parser.split(text) == words.split()


@pytest.mark.parametrize("format", ["ud", "conllu"])
def test_a_fused_word_is_written_as_a_multiword_token(parser, format):
    text = "Ada vede il cane del gatto, deve amarlo."
    ccgctx.write_analyses([parser.parse(text)], stream := io.StringIO(), format)
    assert f"# text = {text}\n" in stream.getvalue()
    tokens = [(row[0], row[1], row[9]) for row in table(stream.getvalue()) if "-" in row[0]]
    assert tokens == [("5-6", "del", "_"), ("10-11", "amarlo", "SpaceAfter=No")]


def test_trees_without_tags_or_relations_of_their_own_get_the_rules(tmp_path):
    (tmp_path / "trees.conllu").write_text(conllu("Ada _ 2 nsubj", "dorme _ 0 _", "ora _ 2 _"))
    parser = ccgctx.train({}, trees=ccgctx.read_treebank(tmp_path / "trees.conllu"))
    assert ud_tree(parser.parse("Ada dorme ora")).relations == ["nsubj", "root", "advmod"]


def test_one_tree_does_not_spoil_what_a_dictionary_gives(example, tmp_path):
    (tmp_path / "trees.conllu").write_text(conllu("Ada PROPN 2 nsubj", "dorme VERB 0 root"))
    trees = ccgctx.read_treebank(tmp_path / "trees.conllu")
    parser = ccgctx.train(example.dictionary, example.sentences[:50], trees=trees)
    analysis = parser.parse("the man saw a dog in the garden .")
    assert analysis.ud == ud_tree(replace(analysis, ud=None))
    assert analysis.ud.relations[:5] == ["det", "nsubj", "root", "det", "obj"]


def test_damaged_arrays_are_refused_or_harmless(path, tmp_path):
    header, arrays = read_archive(path, KIND, VERSION)
    rng, refused = np.random.default_rng(0), 0
    for name in [name for name in arrays if name.startswith("ud.")]:
        for altered in itertools.islice(alterations(arrays[name], rng), 0, None, 2):
            write_archive(tmp_path / "model", KIND, VERSION, header, arrays | {name: altered})
            try:
                damaged = Parser.load(tmp_path / "model")
            except InputError:
                refused += 1
            else:
                assert is_tree(damaged.parse("Ada vede il ragno").ud.heads)
    assert refused > 40


@pytest.mark.parametrize("length", [1, 2, 3, 4, 5])
def test_eisner_finds_the_best_projective_tree(length):
    trees = [
        heads
        for heads in map(list, itertools.product(range(length + 1), repeat=length))
        if is_tree(heads) and is_projective(heads)
    ]
    columns = [[head - 1 if head else word for word, head in enumerate(tree)] for tree in trees]
    scores = np.random.default_rng(length).normal(size=(20, length, length)).astype(np.float32)
    found = best_heads(scores.ravel(), np.arange(21) * length).reshape(20, length)
    for arcs, heads in zip(scores, found.tolist(), strict=True):
        assert heads == max(columns, key=lambda tree: arcs[range(length), tree].sum())


def test_a_marked_parse_keeps_its_text_and_fused_words(parser, tmp_path):
    def parsed(line):
        (tmp_path / "text").write_text(line, "utf-8")
        [sentence] = ccgctx.read_input(tmp_path / "text", parser.split, brackets=True)
        return parser.parse(sentence)

    first = parsed("Ada vede [[il cane del gatto]], deve amarlo.")
    again = parsed(str(ccgctx.Bracketed.of(first)))
    assert len(first.sentence.words) > len(first.sentence.text.split()) + 1
    assert again.sentence.text.split() == first.sentence.text.split()
    assert (again.sentence.words, again.sentence.spans) == (
        first.sentence.words,
        first.sentence.spans,
    )
    assert [tag for _, tag in again.sentence.corrections] == first.derivation.supertags()
