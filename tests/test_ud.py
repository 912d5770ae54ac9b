from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ccgctx._util.limits import MAX_SENTENCE_TOKENS
from ccgctx.formats.conllu import read_conllu
from ccgctx.grammar.rules import RuleSet
from ccgctx.text.sentence import Sentence
from ccgctx.ud import convert

TREEBANKS = sorted((Path(__file__).parents[2] / "shared" / "conllu").glob("*.conllu"))
RULES = RuleSet.load("default")


def sentence(text, line=1):
    """From words written as `form/UPOS/head/relation`."""
    forms, tags, heads, relations = zip(*(token.split("/") for token in text.split()), strict=True)
    columns = {"upos": tags, "relation": relations}
    return Sentence(
        list(forms), None, list(map(int, heads)), f"s{line}", columns=columns, line=line
    )


def ancestors(heads, position):
    while position := heads[position - 1]:
        yield position


def is_projective(heads):
    spans = [sorted(arc) for arc in enumerate(heads, 1)]
    return not any(a < c < b < d for a, b in spans for c, d in spans)


def check(source, derivation, lifted):
    """Valid, and with the source's tree once promoted function words are merged into their heads.

    If the conversion says that it `lifted` any, words may also have moved up to an ancestor.
    """
    assert derivation.words() == source.words
    for node in derivation.nodes():
        children = [child.category for child in node.children]
        assert not children or RULES.licenses(node.category, *children)

    given_heads, heads = source.heads, derivation.heads()
    rows = zip(source.words, source.column("relation"), given_heads, strict=True)
    promoted = {
        position
        for position, (word, relation, head) in enumerate(rows, 1)
        if relation.split(":")[0] in ("case", "mark", "cop", "cc") or word in ",，、"
        if head and position in ancestors(heads, head)
    }

    def merged(position):
        return merged(given_heads[position - 1]) if position in promoted else position

    assert lifted or is_projective(given_heads)
    for position, given_head in enumerate(given_heads, 1):
        if position not in promoted:
            above = map(merged, ancestors(heads, position))
            head = next((other for other in above if other != position), 0)
            allowed = [*ancestors(given_heads, position), 0] if lifted else [given_head]
            assert head in map(merged, allowed), (source.id, position)


@pytest.mark.parametrize(
    ("text", "supertags", "heads"),
    [
        pytest.param(
            "The/DET/2/det dog/NOUN/4/nsubj has/AUX/4/aux eaten/VERB/0/root it/PRON/4/obj"
            " ./PUNCT/4/punct",
            r"NP/NP NP V/V V/NP NP .",
            [2, 4, 4, 0, 4, 4],
            id="arguments and modifiers keep their heads",
        ),
        pytest.param(
            "Ann/PROPN/2/nsubj sang/VERB/0/root in/ADP/4/case Rome/PROPN/2/obl",
            r"NP S\NP (V\V)/NP NP",
            [2, 0, 2, 3],
            id="a preposition heads its phrase",
        ),
        pytest.param(
            "我/PRON/3/nmod 的/PART/1/case 書/NOUN/0/root",
            r"NP (NP/NP)\NP NP",
            [2, 3, 0],
            id="so does a postposition",
        ),
        pytest.param(
            "Ann/PROPN/4/nsubj is/AUX/4/cop a/DET/4/det cook/NOUN/0/root",
            r"NP V/NP[pred] NP/NP NP",
            [2, 0, 4, 2],
            id="a copula heads a nominal predicate",
        ),
        pytest.param(
            "tea/NOUN/0/root ,/PUNCT/3/punct milk/NOUN/1/conj and/CCONJ/5/cc eggs/NOUN/1/conj",
            "NP conj NP conj NP",
            [0, 1, 2, 1, 4],
            id="a coordinator heads the next conjunct",
        ),
        pytest.param(
            "Ann/PROPN/2/nsubj wants/VERB/0/root to/PART/4/mark go/VERB/2/xcomp",
            r"NP V/S S/V S\NP",
            [2, 0, 4, 2],
            id="a control verb keeps the head",
        ),
        pytest.param(
            "men/NOUN/0/root who/PRON/3/nsubj sing/VERB/1/acl:relcl",
            r"NP NP S\NP",
            [0, 3, 1],
            id="a relative clause changes type",
        ),
        pytest.param(
            "ate/VERB/0/root slowly/ADV/1/advmod soup/NOUN/1/obj",
            r"V/NP V\V NP",
            [0, 1, 1],
            id="an adverb before an object composes",
        ),
        pytest.param(
            "men/NOUN/2/nsubj came/VERB/0/root from/ADP/4/case Rome/PROPN/1/nmod",
            r"NP S\NP (V\V)/NP NP",
            [2, 0, 2, 3],
            id="a crossing arc is lifted",
        ),
    ],
)
def test_conventions(text, supertags, heads):
    (analysis,) = convert([sentence(text)]).analyses
    found = " ".join(tag.text for tag in analysis.derivation.supertags())
    assert found == supertags.replace("V", r"(S\NP)")
    assert analysis.derivation.heads() == heads


def test_sentences_left_out_are_counted_with_a_reason():
    objects = "w/NOUN/42/obj " * 40 + "w/ADV/42/advmod w/VERB/0/root"
    texts = [
        "Go/VERB/0/root",
        "a/X/2/dep b/X/1/dep c/X/0/root",
        "a/X/0/root b/X/0/root",
        "a/_/0/_ b/_/1/_",
        objects,
        "a/X/0/root" + " a/X/1/dep" * MAX_SENTENCE_TOKENS,
    ]
    conversion = convert(sentence(text, line) for line, text in enumerate(texts, 1))
    assert [analysis.id for analysis in conversion.analyses] == ["s1"]
    assert conversion.summary().splitlines() == [
        "Converted 1 of 6 sentences.",
        "Left out 2 (first at line 2): the heads do not form one tree.",
        "Left out 1 (first at line 4): no relations or UPOS tags.",
        "Left out 1 (first at line 5): a category would have over 32 atoms.",
        f"Left out 1 (first at line 6): over {MAX_SENTENCE_TOKENS} words.",
    ]


def test_modifiers_nested_too_deeply_are_lifted():
    conversion = convert([sentence(" ".join(f"w/NOUN/{head}/appos" for head in range(8)))])
    (analysis,) = conversion.analyses
    assert conversion.lifted == 1
    assert analysis.derivation.heads() == [0, 1, 2, 3, 4, 5, 5, 5]


def test_the_deepest_sentence_converts_without_large_categories():
    last = MAX_SENTENCE_TOKENS
    source = sentence(
        " ".join(f"w/NOUN/{(n + 1) % (last + 1)}/compound" for n in range(1, last + 1))
    )
    (analysis,) = convert([source]).analyses
    assert analysis.derivation.heads() == source.heads
    assert max(tag.size for tag in analysis.derivation.supertags()) == 8


@st.composite
def random_trees(draw):
    relations = "nsubj obj ccomp xcomp obl nmod acl advmod case mark cop aux conj cc punct"
    order = draw(st.permutations(range(1, draw(st.integers(2, 9)))))
    words = {order[0]: "w/VERB/0/root"}
    for position in order[1:]:
        upos = draw(st.sampled_from(["NOUN", "VERB", "ADJ", "ADP"]))
        head, relation = (
            draw(st.sampled_from(list(words))),
            draw(st.sampled_from(relations.split())),
        )
        words[position] = f"{',' if relation == 'punct' else 'w'}/{upos}/{head}/{relation}"
    return sentence(" ".join(word for _, word in sorted(words.items())))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(random_trees())
def test_any_tree_is_converted_faithfully_or_left_out(source):
    conversion = convert([source])
    assert len(conversion.analyses) + len(conversion.left_out) == 1
    for analysis in conversion.analyses:
        check(source, analysis.derivation, conversion.lifted)


@pytest.mark.parametrize("path", TREEBANKS, ids=lambda path: path.stem)
def test_real_treebanks_convert(path):
    conversions = [(source, convert([source])) for source in read_conllu(path)]
    assert sum(len(each.analyses) for _, each in conversions) >= 0.995 * len(conversions)
    unnested = [
        source for source, each in conversions if each.lifted and is_projective(source.heads)
    ]
    assert len(unnested) <= 3
    for source, conversion in conversions:
        for analysis in conversion.analyses:
            check(source, analysis.derivation, conversion.lifted)
