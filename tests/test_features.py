"""Feature bundles and variables, in the notations of NLTK and depccg."""

import pickle

import pytest

import ccgctx
from ccgctx import InputError, parse_category
from ccgctx._util.archive import read_archive, write_archive
from ccgctx.grammar.category import unifies
from ccgctx.grammar.heads import explain
from ccgctx.grammar.rules import COMBINATORS, RuleSet
from ccgctx.model.file import KIND, VERSION

DEFAULT = RuleSet.load("default")
EVERYTHING = RuleSet.from_lines([*COMBINATORS, "pass-features"])


@pytest.mark.parametrize(
    ("printed", "spellings"),
    [
        ("NP[fem,sg]", ["NP[sg,fem]", "np[ SG , fem ]", "NP[sg,fem,sg]", "NP[sg,nb,fem,X]"]),
        ("NP[case=nc,mod=X1,fin=X2]", ["NP[fin=X2, case = nc, mod=X1]{I1}"]),
        (r"(S\NP)/NP", [r"<S\NP>/NP", r"<<S\NP>/NP>"]),
        (r"(S\NP)\(S\NP)", [r"(S[X]\NP)\(S[X]\NP)", r"(S[X]\NP[Y])\(S[X]\NP[Y])"]),
        (r"(S/S)/S[dcl]", ["(S[X]/S[X])/S[dcl]"]),
        (r"(S/(S\NP))/N", [r"(S[X]/(S[X]\NP))/N"]),
        ("NP[X]/N[X]", ["np:X/n:X"]),
        (r"(N[X]\N[X])/(S\NP[X])", [r"(N[X]\N[X])/(S[Y]\NP[X])"]),
    ],
)
def test_spellings_of_one_category(printed, spellings):
    category = parse_category(printed)
    assert category.text == printed
    assert all(parse_category(spelling) is category for spelling in spellings)
    assert pickle.loads(pickle.dumps(category)) is category


@pytest.mark.parametrize("text", [r"(S\NP>/NP", r"<S\NP)/NP", r"<S\NP", "NP[sg fem]"])
def test_malformed(text):
    with pytest.raises(InputError, match="malformed category"):
        parse_category(text)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("NP[sg,fem]", "NP[sg]", True),
        ("NP[sg,fem]", "NP[pl]", False),
        ("NP[sg,fem]", "NP[sg,masc]", False),
        ("NP[num=sg]", "NP[gen=f]", True),
        ("NP[num=sg,gen=f]", "NP[num=pl,gen=f]", False),
        ("NP[case=X1,fin=f]", "NP[case=ga,fin=f]", True),
        ("NP[case=X1,fin=f]", "NP[case=ga,fin=t]", False),
    ],
)
def test_bundles_unify(first, second, expected):
    first, second = parse_category(first), parse_category(second)
    assert unifies(first, second) == unifies(second, first) == expected


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("NP[sg,fem]", r"S\NP[sg]", "S"),
        ("NP[sg]", r"S\NP[pl]", None),
        ("N[sg]/N[sg]", "N[sg,fem]", "N[fem,sg]"),
        ("NP[X]/N[X]", "N[sg,fem]", "NP[fem,sg]"),
        ("NP[X]/N[X]", "N", "NP"),
        ("NP[def,X]/N[X]", "N[pl]", "NP[def,pl]"),
        ("NP[num=X]/N[num=X]", "N[num=pl,gen=f]", "NP[num=pl]"),
        (r"(S[dcl]\NP[X])/(S[b]\NP[X])", r"S[b]\NP[pl]", r"S[dcl]\NP[pl]"),
        (r"S/((S\NP[X])/NP[X])", r"(S\NP[sg])/NP[pl]", None),
        ("S/(NP[sg]/N[pl])", "NP[X]/N[X]", None),
        # Composition binds the variables of both, and keeps apart those that have not met.
        ("S/NP[sg]", "NP[X]/N[X]", "S/N[sg]"),
        ("PP[X]/NP[X]", "NP[Y]/N[Y]", "PP[X]/N[X]"),
        (r"(S[X]\S[X]\NP[X])/PP", r"PP/(NP[X]/N[X])", r"((S[X]\S[X])\NP[X])/(NP[X1]/N[X1])"),
        (r"S/(S\NP[sg])", r"(S\NP)/(S\NP)", r"S/(S\NP[sg])"),
        (r"S/(S\NP[sg])", r"(S[dcl]\NP[sg])/NP", "S[dcl]/NP"),
        (
            "NP[case=nc,mod=X1,fin=X2]/NP[case=nc,mod=X1,fin=X2]",
            "NP[case=nc,mod=nm,fin=f]",
            "NP[case=nc,mod=nm,fin=f]",
        ),
        (
            r"S[mod=X1,form=X2]/(S[mod=X1,form=X2]\NP[case=X1,mod=X2])",
            r"(S[mod=nm,form=base]\NP[case=ga,mod=nm])\NP[case=o,mod=nm]",
            r"S[mod=nm,form=base]\NP[case=o,mod=nm]",
        ),
        ("var/var", "N[pl]", "N[pl]"),
        (r"(var\var)/PP", "PP", r"VAR\VAR"),
        (r"var/(var\NP)", r"(S\NP)/PP", "S/PP"),
    ],
)
def test_variables_carry_features_to_the_result(left, right, expected):
    left, right = parse_category(left), parse_category(right)
    steps = list(EVERYTHING.binary_steps(left, right))
    assert {parent.text for _, parent in steps} == ({expected} if expected else set())
    for _, parent in steps:
        assert parse_category(parent.text) is parent
        assert explain(parent, left, right).rule in dict(steps)


@pytest.mark.parametrize(
    ("rules", "child", "expected"),
    [
        (DEFAULT, "N[pl]", "NP[pl]"),
        (DEFAULT, "N[num]", "NP"),
        (DEFAULT, "NP[sg]", r"S/(S\NP[sg])"),
        (RuleSet.from_lines([r"S\NP[X] -> N[X]\N[X]"]), r"S[ng]\NP[pl]", r"N[pl]\N[pl]"),
    ],
)
def test_unary_rules_keep_agreement(rules, child, expected):
    assert rules.unary_parents(parse_category(child)) == [parse_category(expected)]
    assert RuleSet.from_lines(rules.lines()) == rules


def test_a_bundle_meets_its_verb_with_the_listed_categories():
    entries = {"she": "NP[sg,fem]", "they": "NP[pl]", "sleeps": r"S\NP[sg]", "sleep": r"S\NP[pl]"}
    parser = ccgctx.train(entries, ["she sleeps", "they sleep"] * 5, threads=1)
    analysis = parser.parse("she sleeps")
    assert analysis.fallback is None
    assert [tag.text for tag in analysis.derivation.supertags()] == ["NP[fem,sg]", r"S\NP[sg]"]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_stored_model_may_spell_one_category_in_two_ways(tmp_path, preset):
    entries = {"she": "NP[a]", "her": "NP[b]", "sleeps": r"S\NP"}
    path = tmp_path / "old.model"
    ccgctx.train(entries, ["she sleeps", "her sleeps"], preset=preset, threads=1).save(path)
    header, arrays = read_archive(path, KIND, VERSION)
    header["categories"] = [
        text.replace("[a]", "[sg,fem]").replace("[b]", "[fem,sg]") for text in header["categories"]
    ]
    write_archive(path, KIND, VERSION, header, arrays)
    parser = ccgctx.Parser.load(path)
    for sentence in ("she sleeps", "her sleeps"):
        assert parser.parse(sentence).derivation.supertags()[0].text == "NP[fem,sg]"


@pytest.mark.filterwarnings("error")
def test_an_nltk_lexicon_may_use_var_outside_a_coordinator(tmp_path):
    path = tmp_path / "my.lexicon"
    path.write_text(":- S, NP\nonly => var/.,var\nshe => NP[sg,fem]\nsleeps => S\\NP[sg]\n")
    assert list(ccgctx.read_dictionary(path)["only"]) == [parse_category("var/var")]


@pytest.mark.parametrize("name", ["auto", "prolog", "jsonl"])
def test_bundles_and_variables_survive_a_file(tmp_path, name):
    def node(category, *children, word=""):
        return ccgctx.Derivation(parse_category(category), children, word)

    noun = node("N[num=pl,gen=f]", word="owls")
    tree = node("NP[num=pl,gen=f]", node("NP[X]/N[X]", word="the"), noun)
    path = tmp_path / "owls"
    with path.open("w") as stream:
        ccgctx.write_analyses([ccgctx.Analysis(tree, "1")], stream, name)
    assert [analysis.derivation for analysis in ccgctx.read_treebank(path)] == [tree]
