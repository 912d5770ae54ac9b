"""Textbook constructions get a derivation from their words' listed categories."""

from itertools import product

import pytest
from recogniser import derives_a_sentence

import ccgctx
from ccgctx.grammar.rules import RuleSet
from ccgctx.grammar.tables import Tables

ENGLISH = {
    "we they John Mary Sue spinach apples": "NP",
    "a the": "NP/N",
    "song book": "N",
    "old new": "N/N",
    "and": "conj",
    "which": r"(N\N)/(S/NP)",
    "like likes hates gave": r"(S\NP)/NP",
    "gave": r"((S\NP)/NP)/NP",
    "can may must": r"(S\NP)/VP",
    "think": r"(S\NP)/S",
    "sing buy read": "VP/NP",
    "try": "VP/VP[to]",
    "to": "VP[to]/VP",
    "leave": "VP",
    "talk": "VP/PP",
    "about": "PP/NP",
    "often": r"(S\NP)/(S\NP)",
    "loudly": r"VP\VP",
    "does": r"(S\NP)/(S\NP)",
    "n't": r"(S\NP)\(S\NP)",
    "sleep": r"S\NP",
    ".": ".",
    ",": ",",
}
ENGLISH_SENTENCES = [
    "we like a song which they can sing",
    "we like a song which they think Mary may try to sing .",
    "we like the book which they can talk about",
    "we like a song which they can sing loudly",
    "we like a song which they often can sing",
    "we like a song which they can n't sing",
    "we like a song which John does n't like",
    "we like a song which John likes and Mary may sing",
    "we like a song which John may and Mary must sing",
    "John does n't sleep",
    "John does n't like spinach .",
    "John likes and Mary hates spinach",
    "John likes , and Mary may buy , the book .",
    "John may buy and must read the book",
    "John may and Mary must leave",
    "John can sing loudly the old song",
    "we like the old and the new book",
]
AGREEING = {
    "she": "NP[sg,fem]",
    "they": "NP[pl]",
    "the": "NP[X]/N[X]",
    "song": "N[sg]",
    "songs": "N[pl]",
    "which": r"(N\N)/(S[dcl]/NP)",
    "likes": r"(S[dcl]\NP[sg])/NP",
    "like": r"(S[dcl]\NP[pl])/NP",
    "ends": r"S[dcl]\NP[sg]",
    "end": r"S[dcl]\NP[pl]",
    "can": r"(S[dcl]\NP[X])/(S[b]\NP[X])",
    "sing": r"(S[b]\NP)/NP",
    "often": r"(S\NP)/(S\NP)",
    "and": "conj",
}
AGREEING_SENTENCES = [
    "the song which she can sing ends",
    "the songs which they often like end",
    "she likes and they can sing songs",
]
VERB_FINAL = {
    "Ken Naomi hon tegami": "N",
    "ga": r"NP[case=ga]\N",
    "o": r"NP[case=o]\N",
    "yonda kaita": r"(S\NP[case=ga])\NP[case=o]",
    "to": r"CP\S",
    "itta": r"(S\NP[case=ga])\CP",
    "no": r"(N/N)\(S\NP[case=o])",
    "sosite": "conj",
}
VERB_FINAL_RULES = [
    "forward-crossed-composition",
    "backward-composition",
    r"NP -> (S\NP)/((S\NP)\NP)",
]
VERB_FINAL_SENTENCES = [
    "hon o Ken ga yonda",
    "Naomi ga Ken ga yonda no hon o kaita",
    "Ken ga hon o sosite Naomi ga tegami o yonda",
    "Naomi ga Ken ga hon o yonda to itta",
]
CLUSTER_RULES = [
    "backward-composition",
    r"NP -> (S\NP)\((S\NP)/NP)",
    r"NP -> ((S\NP)/NP)\(((S\NP)/NP)/NP)",
]
CLUSTER_SENTENCES = ["John gave Mary a book and Sue a song"]
GENERIC = {"John Mary": "NP", "sees": r"(S\NP)/NP", "only": "var/var", "all": r"var/(var\NP)"}
GENERIC_SENTENCES = ["only John sees Mary", "John only sees only Mary", "all sees Mary"]


def dictionary_of(groups):
    dictionary = ccgctx.Dictionary()
    for words, category in groups.items():
        for word in words.split():
            dictionary.add(word, category)
    return dictionary


def rules_with(more_rules):
    return RuleSet.from_lines([*RuleSet.load("default").lines(), *more_rules])


def derivable(groups, more_rules, sentences):
    """Those that are an `S` under some choice of their words' categories."""
    dictionary = dictionary_of(groups)
    tables = Tables.build(dictionary.categories, rules_with(more_rules))
    return [
        sentence
        for sentence in sentences
        if any(
            derives_a_sentence(tables, supertags)
            for supertags in product(*(dictionary[word] for word in sentence.split()))
        )
    ]


def trained(groups, more_rules, sentences, folder):
    rules = folder / "my.rules"
    rules.write_text("\n".join(rules_with(more_rules).lines()))
    text = [sentence.split() for sentence in sentences]
    return ccgctx.train(dictionary_of(groups), text, rules=rules, threads=1)


@pytest.mark.parametrize(
    ("groups", "more_rules", "sentences"),
    [
        (ENGLISH, [], ENGLISH_SENTENCES),
        (ENGLISH, CLUSTER_RULES, CLUSTER_SENTENCES),
        (AGREEING, [], AGREEING_SENTENCES),
        (VERB_FINAL, VERB_FINAL_RULES, VERB_FINAL_SENTENCES),
        (GENERIC, [], GENERIC_SENTENCES),
    ],
)
def test_each_sentence_is_derived_with_its_listed_categories(
    tmp_path, groups, more_rules, sentences
):
    assert derivable(groups, more_rules, sentences) == sentences
    # The text is too plain to show most of the rules at work.
    parser, dictionary = (
        trained(groups, more_rules, sentences[-1:], tmp_path),
        dictionary_of(groups),
    )
    for sentence in sentences:
        # An argument cluster takes rules so rare that a reduced relative would beat it.
        roots = ["S"] if more_rules is CLUSTER_RULES else []
        analysis = parser.parse(sentence.split(), roots=roots)
        tree = analysis.derivation
        assert (analysis.fallback, str(tree.category.bare)) == (None, "S"), tree
        assert all(leaf.category in dictionary[leaf.word] for leaf in tree.leaves()), tree


def test_no_rule_lets_agreement_slip():
    wrong = ["she end", "they ends", "songs ends", "the song end", "she often like songs"]
    assert derivable(AGREEING, [], [*wrong, "the songs which she like end"]) == []


def test_a_gap_is_carried_up_without_moving_a_head(tmp_path):
    parser = trained(ENGLISH, [], ["we like a song", "they can sing a song"] * 20, tmp_path)
    tree = parser.parse("we like a song which Mary may try to sing").derivation
    assert tree.heads() == [2, 0, 2, 3, 4, 7, 5, 10, 10, 7]


def test_composition_is_not_used_where_application_does(tmp_path):
    parser = trained(ENGLISH, [], ENGLISH_SENTENCES, tmp_path)
    tree = parser.parse("they think Mary can read the old new book").derivation
    assert tree.heads() == [2, 0, 4, 2, 4, 5, 9, 9, 6]
