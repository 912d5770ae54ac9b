import csv
import io
import itertools
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.ccg import chart, lexicon
from nltk.sem.logic import ConstantExpression, Expression
from trees import category, tree

import ccgctx
from ccgctx import Analysis, Derivation, InputError, logical_form
from ccgctx.grammar.dictionary import word_key
from ccgctx.semantics.expressions import symbol_for

read = Expression.fromstring
EVERY = r"every => NP/N {\P Q.all x.(P(x) -> Q(x))}"


@pytest.fixture
def dictionary(tmp_path):
    def read_dictionary(text):
        (tmp_path / "words").write_text(text, "utf-8")
        return ccgctx.read_dictionary(tmp_path / "words")

    return read_dictionary


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "[ the:DET [ old:N/N dog:N ] ] sleeps:IV",
            "exists x e.(dog(x) & old(x) & the(x) & sleeps(e,x))",
        ),
        (r"Ann:NP [ ran:IV [ to:((S\NP)\(S\NP))/NP Bo:NP ] ]", "exists e.(ran(e,Ann) & to(e,Bo))"),
        ("Ann:NP [ can:AUX go:BARE ]", "exists e.can(e,Ann,exists e1.go(e1,Ann))"),
        (r"Ann:NP [ fond:(S[adj]\NP)/PP [ of:PP/NP Bo:NP ] ]", "fond(Ann) & of(Ann,Bo)"),
        (
            r"book:N [ that:(N\N)/(S[dcl]/NP) [ [ Ann:NP > SUBJECT ] read:TV ] ]",
            r"\x.exists e.(book(x) & read(e,Ann,x))",
        ),
        (r"book:N [ lost:S[pss]\NP > N\N ]", r"\x.exists e.(book(x) & lost(e,x))"),
        (r"who:S[wq]/(S[dcl]\NP) sang:IV", "exists x e.(who(x) & sang(e,x))"),
        ("[ Ann:NP [ and:conj Bo:NP ] ] sang:IV", "exists e e1.(sang(e,Ann) & sang(e1,Bo))"),
        (
            "[ [ cats:N [ and:conj dogs:N ] ] > NP ] ran:IV",
            "exists x e y e1.(cats(x) & ran(e,x) & dogs(y) & ran(e1,y))",
        ),
        (r"[ il:NP/NP cane:NP ] dorme:S\NP", "exists e.(il(cane) & dorme(e,cane))"),
        (r"Ali:NP [ çay:NP içti:(S\NP)\NP ]", "exists e.içti(e,Ali,çay)"),
        (r"[ Ann:NP sang:IV ] !:S\S", "exists e.sang(e,Ann)"),
        ("[ [ Ann:NP sang:IV ] dog:N > S[dcl] ]", "exists e x.(sang(e,Ann) & dog(x))"),
        (r"Ann:NP [ sang:IV too:var\var ]", "exists e.(sang(e,Ann) & too(e))"),
    ],
)
def test_defaults(text, expected):
    assert logical_form(tree(text)) == read(expected)


@pytest.mark.parametrize(
    ("entries", "text", "expected"),
    [
        (EVERY, "[ every:DET dog:N ] ran:IV", "all x.(dog(x) -> exists e.ran(e,x))"),
        (
            EVERY,
            r"[ [ every:DET dog:N ] [ in:(NP\NP)/NP Rome:NP ] ] ran:IV",
            "all x.((dog(x) & in(x,Rome)) -> exists e.ran(e,x))",
        ),
        (
            "everyone => NP {\\Q.all x.(person(x) -> Q(x))}\n"
            r"who => (NP\NP)/(S[dcl]\NP) {\V P x.(P(x) & V(x))}",
            r"[ everyone:NP [ who:(NP\NP)/(S[dcl]\NP) sang:IV ] ] ran:IV",
            "all x.(person(x) -> (exists e.sang(e,x) -> exists e1.ran(e1,x)))",
        ),
        (
            EVERY.replace("NP/N", "NP/NP"),
            r"[ every:NP/NP [ big:NP/NP dog:NP ] ] ran:S\NP",
            "all x.((dog(x) & big(x)) -> exists e.ran(e,x))",
        ),
        (
            r"saw => (S\NP)/NP {\y x.see(x,y)}",
            "[ a:DET cat:N ] [ saw:TV [ dogs:N > NP ] ]",
            "exists x y.(cat(x) & a_(x) & dogs(y) & see(x,y))",
        ),
        (r"saw => (S\NP)/NP {\Y X.X(\x.Y(\y.see(x,y)))}", "Ann:NP [ saw:TV Bo:NP ]", "see(Ann,Bo)"),
        (r"ran => S\NP {\x.run(x)}", "Ann:NP [ ran:IV fast:ADV ]", "fast(run(Ann))"),
        (
            EVERY + "\nor => conj {\\Q P.(P | Q)}",
            "[ every:DET dog:N ] [ ran:IV [ or:conj hid:IV ] ]",
            "all x.(dog(x) -> (exists e.ran(e,x) | exists e1.hid(e1,x)))",
        ),
        (
            "it => NP {x}",
            "[ a:DET cat:N ] [ saw:TV it:NP ]",
            "exists y e.(cat(y) & a_(y) & saw(e,y,x))",
        ),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_own_semantics_beside_defaults(dictionary, entries, text, expected):
    assert logical_form(tree(text), dictionary(entries)) == read(expected)


NLTK_LEXICONS = {
    "first-order": (
        r"""
        Ann => NP {ann}
        I => NP {I}
        tea => N {tea}
        the => NP/N {\x.the(x)}
        some => NP/N {\P.exists z.P(z)}
        one => ((S\NP)\((S\NP)/NP))/N {\P R x.(exists z.P(z) & R(z,x))}
        brew => (S\NP)/NP {\x y.brew(y,x)}
        pour => (S\NP)/NP {\x y.pour(y,x)}
        hand => ((S\NP)/NP)/NP {\x y z.hand(z,y,x)}
        and => var\.,var/.,var {\P Q x y.(P(x,y) & Q(x,y))}
        that => (N\N)/(S/NP) {\P Q x.(P(x) & Q(x))}
        often => (S\NP)\(S\NP) {\P x.often(P(x))}
        """,
        [
            "I brew the tea",
            "Ann brew some tea often",
            "Ann pour one tea",
            "I brew and pour the tea",
            "I hand Ann the tea that I brew",
        ],
    ),
    "Montague": (
        r"""
        Ann => NP {\P.P(ann)}
        every => NP/N {\P Q.all x.(P(x) -> Q(x))}
        a => NP/N {\P Q.exists x.(P(x) & Q(x))}
        owl => N {\x.owl(x)}
        grey => N/N {\P x.(grey(x) & P(x))}
        sees => (S\NP)/NP {\Y X.X(\x.Y(\y.see(x,y)))}
        seeks => (S\NP)/NP {\Y X.X(\x.seek(x,Y))}
        never => (S\NP)/(S\NP) {\V X.-V(X)}
        """,
        ["every grey owl sees a owl", "Ann never sees every owl", "Ann seeks a grey owl"],
    ),
}


def our_tree(theirs):
    def convert(part):
        token, _ = part.label()
        if isinstance(part[0].label(), tuple):
            unrestricted = str(token.categ()).replace(".,", "")
            return Derivation(category(unrestricted), tuple(map(convert, part)))
        word = part.leaves()[0]
        return Derivation(category("conj" if word == "and" else str(token.categ())), (), word)

    return convert(theirs)


@pytest.mark.parametrize("name", NLTK_LEXICONS)
def test_our_forms_are_nltks(dictionary, name):
    entries, sentences = NLTK_LEXICONS[name]
    text = ":- S, NP, N\n" + entries
    ours = dictionary(text)
    rules = chart.ApplicationRuleSet + chart.CompositionRuleSet + chart.TypeRaiseRuleSet
    theirs = chart.CCGChartParser(lexicon.fromstring(text, True), rules)
    parser = ccgctx.train(ours, sentences, threads=1)
    for sentence in sentences:
        parses = list(itertools.islice(theirs.parse(sentence.split()), 8))
        # NLTK sometimes overlooks a slash's direction, and joins what no rule does.
        parses = [p for p in parses if all(node.rule != "other" for node in our_tree(p).nodes())]
        forms = [each.label()[0].semantics() for each in parses]
        assert [logical_form(our_tree(each), ours) for each in parses] == forms
        assert logical_form(parser.parse(sentence)) in forms


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text("aeX1_%2D-. \\(é猫\0\u200b", min_size=1, max_size=3).filter(str.strip)))
def test_symbols_are_legal_and_distinct(words):
    words = {*map(word_key, words), "all", "all_", "some", "not", "iota", "e", "x٣", "_rel"}
    symbols = {symbol_for(word) for word in words}
    assert len(symbols) == len(words)
    assert "_rel" not in symbols
    for symbol in symbols:
        assert isinstance(read(symbol), ConstantExpression)
        assert str(read(f"{symbol}({symbol})")) == f"{symbol}({symbol})"


def test_any_tree_of_any_categories_has_a_form_and_dependencies(example):
    rng = random.Random(0)
    entries = [(word, tag) for word in example.dictionary for tag in example.dictionary[word]]
    tags = [*example.dictionary.categories, category(r"var\var"), category(r"(S/S)\(PP/N)")]

    def grown(depth):
        if depth == 0:
            word, tag = rng.choice(entries)
            return Derivation(tag, (), word)
        children = tuple(grown(depth - 1) for _ in range(rng.choice((1, 2, 2))))
        return Derivation(rng.choice([*tags, *[children[0].category] * 20]), children)

    for _ in range(150):
        derivation = grown(3)
        assert read(str(logical_form(derivation, example.dictionary)))
        assert all(each.functor != each.argument for each in ccgctx.dependencies(derivation))


@pytest.mark.parametrize(
    ("term", "reason"),
    [
        (r"\P.((\F.F(F))(\F.F(F)))", "does not end"),
        (r"\P x.(P(x) & P(x) & P(x))", "100,000 steps"),
        (r"\P.((\F.F(F,F,F,F))(\G H.G(G(H)))(P))", "steps|does not end"),
    ],
)
def test_runaway_reduction_is_refused_and_other_sentences_are_kept(dictionary, term, reason):
    words = dictionary(f"bad => N/N {{{term}}}\ndog => N\n")
    bad = tree("[ bad:N/N " * 20 + "dog:N" + " ]" * 20)
    limit = sys.getrecursionlimit()
    with pytest.raises(InputError, match=reason):
        logical_form(bad, words)
    assert sys.getrecursionlimit() == limit
    meanings = ccgctx.grammar.meanings.Meanings(words.meanings_in(bad))
    stream = io.StringIO()
    with pytest.raises(InputError, match="sentence 7: "):
        ccgctx.write_analyses(
            [Analysis(bad, "7", meanings=meanings), Analysis(tree("Ann:NP"))], stream, "logic"
        )
    assert stream.getvalue() == "\nAnn\n"


@pytest.mark.parametrize(
    "text",
    [
        "word\tcategory\tsemantics\nsaw\t(S\\NP)/NP\t\\y x.see(x,y)\nAnn\tNP\n",
        'semantics,word,category\n"\\y x.see(x,y)",saw,(S\\NP)/NP\n,Ann,NP\n',
        "word,category,semantics\nsaw,(S\\NP)/NP,\\y x.see(x,y)\nAnn,NP\n",
        "Word;Category;Semantics\r\nsaw;(S\\NP)/NP;{\\y x.see(x,y)}\r\nAnn;NP;\r\n",
        ":- S, NP\nsaw => S\\NP/NP {\\y x.see(x,y)} # a verb\nAnn => NP\n",
    ],
)
@pytest.mark.filterwarnings("error")
def test_semantics_in_every_layout(dictionary, text):
    assert logical_form(tree("Ann:NP [ saw:TV Bo:NP ]"), dictionary(text)) == read("see(Ann,Bo)")


def test_bad_or_repeated_semantics_are_named(dictionary):
    with pytest.raises(InputError, match=r"words, line 2: NLTK cannot read"):
        dictionary("Ann => NP {ann}\nran => S\\NP {\\x.run(x}\n")
    with pytest.raises(InputError, match="line 1: braces in a category hold an index"):
        dictionary("ran\tS\\NP {\\x.run(x)}\n")
    with pytest.raises(InputError, match="divide the columns by tabs"):
        dictionary("word category semantics\nran S\\NP \\x.run(x)\n")
    with pytest.warns(UserWarning, match="line 2: 'Ann' as NP already has another meaning"):
        words = dictionary("Ann => NP {ann}\nAnn => NP {anne}\n")
    assert str(logical_form(tree("Ann:NP"), words)) == "ann"


def test_a_written_dictionary_keeps_its_meanings(dictionary, example):
    stream = io.StringIO()
    ccgctx.write_dictionary(example.dictionary, stream)
    again = dictionary(stream.getvalue())
    assert (again, again.meanings) == (example.dictionary, example.dictionary.meanings)


def test_a_rule_file_gives_a_unary_rule_its_semantics(command, tmp_path):
    rules = "backward-application\nN -> NP {\\P Q.all x.(P(x) -> Q(x))}  # generic\n"
    files = {"rules": rules, "words": "owls\tN\nhunt\tS\\NP\n", "text": "owls hunt\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    train = "train", "--dictionary", "words", "--text", "text", "--rules", "rules", "-o", "model"
    assert command(*train).exit_code == 0
    (tmp_path / "parsed").write_text(command("parse", "model", "text", "--format", "jsonl").stdout)
    for source in (("parse", "model", "text"), ("convert", "parsed")):
        output = command(*source, "--format", "logic").stdout
        assert output == "all x.(owls(x) -> exists e.hunt(e,x))\n"
    (tmp_path / "rules").write_text("# mine\n\n" + rules.replace("Q(x))", "Q(x)"))
    assert "rules, line 4: in the rule N -> NP, NLTK cannot read" in command(*train).stderr


def test_parsing_does_not_import_nltk(trained, tmp_path):
    trained("default").save(tmp_path / "model")
    script = (
        "import ccgctx, sys; parser = ccgctx.Parser.load(sys.argv[1]);"
        "ccgctx.write_analyses([parser.parse(['No', 'dog', 'sleeps'])], sys.stdout, 'jsonl');"
        "sys.exit('nltk' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "model"], check=True)


@pytest.mark.parametrize(
    ("premise", "conclusion", "answer"),
    [
        ("exists x.(dog(x) & runs(x))", "all x.(dog(x) -> runs(x))", False),
        ("all x.exists y.loves(x,y)", "exists y.all x.loves(x,y)", False),
        ("exists y.all x.loves(x,y)", "all x.exists y.loves(x,y)", True),
        ("(rain <-> wet) & -wet", "-rain", True),
        ("(ann = bo) & runs(cy)", "bo = ann", True),
        ("says(ann,exists e.runs(e,bo))", "exists x.says(ann,exists e1.runs(e1,x))", True),
        ("says(ann,exists e.runs(e,bo))", "says(ann,-exists e.runs(e,bo))", False),
        ("num(zero) & all x.(num(x) -> num(next(x)))", "num(one)", None),
    ],
)
def test_the_prover(premise, conclusion, answer):
    assert ccgctx.entails([read(premise)], read(conclusion)) is answer


def test_entailments_on_the_bundled_example(trained):
    """The pairs are model-labelled."""

    def forms(text):
        sentences = re.split(r"(?<=\.) ", text)
        return [logical_form(each) for each in trained("default").parse_many(sentences)]

    with Path(__file__).with_name("entailments.tsv").open() as stream:
        pairs = list(csv.DictReader(stream, delimiter="\t"))
    wrong = [
        pair
        for pair in pairs
        if ccgctx.entails(forms(pair["premises"]), *forms(pair["conclusion"]))
        is not (pair["follows"] == "yes")
    ]
    assert len(pairs) == 30
    assert len(wrong) <= 3, wrong


LOVES = EVERY + "\n" + r"loves => (S\NP)/NP {\y x.love(x,y)}" + "\nAnn => NP {ann}\nBo => NP {bo}\n"


@pytest.mark.parametrize(
    ("entries", "text", "expected"),
    [
        (LOVES, r"Ann:NP [ loves:(S\NP)/NP [ every:DET dog:N ] ]", "all x.(dog(x) -> love(ann,x))"),
        (
            LOVES,
            r"[ every:DET cat:N ] [ loves:(S\NP)/NP [ every:DET dog:N ] ]",
            "all x.(cat(x) -> all y.(dog(y) -> love(x,y)))",
        ),
        (
            LOVES + r"or => conj {\Q P.(P | Q)}",
            "[ Ann:NP [ or:conj Bo:NP ] ] sang:IV",
            "exists e.sang(e,ann) | exists e.sang(e,bo)",
        ),
    ],
)
def test_own_quantifiers_take_scope_over_own_relations(dictionary, entries, text, expected):
    assert logical_form(tree(text), dictionary(entries)) == read(expected)


def test_whose_relates_two_individuals():
    text = r"man:N [ [ whose:((N\N)/(S[dcl]\NP))/N dog:N ] barks:IV ]"
    expected = r"\x.exists y e.(man(x) & dog(y) & whose(x,y) & barks(e,y))"
    assert logical_form(tree(text)) == read(expected)


def test_a_fronted_object_means_what_it_does_in_place():
    fronted = tree("[ Bo:NP > S/(S/NP) ] [ [ Ann:NP > SUBJECT ] saw:TV ]")
    assert logical_form(fronted) == logical_form(tree("Ann:NP [ saw:TV Bo:NP ]"))


def test_indices_make_a_featureless_control_verb_the_head(dictionary):
    words = dictionary(r"urged ((S\NP)/(S\NP{x}))/NP{x}")
    derivation = tree(r"Ann:NP [ [ urged:((S\NP)/(S\NP))/NP Bo:NP ] go:S\NP ]")
    assert logical_form(derivation, words) == read("exists e.urged(e,Ann,exists e1.go(e1,Bo),Bo)")


@pytest.mark.parametrize(
    ("premises", "conclusion", "follows"),
    [
        (["Ann = Bo", "exists e.sing(e,Ann)"], "exists e.sing(e,Bo)", True),
        (["Ann = Bo", "Bo = Cy"], "Cy = Ann", True),
        ("exists x.(cook(x) & x = Ann)", "cook(Ann)", True),
        (["Ann = Bo", "cook(Ann)"], "cook(Cy)", False),
        (["Ann = Bo | Ann = Cy", "cook(Ann)"], "cook(Bo)", False),
        (["cook(Ann)"], "Ann != Bo", False),
    ],
)
def test_two_names_of_one_individual(premises, conclusion, follows):
    assert ccgctx.entails(premises, conclusion) is follows


def test_entails_says_what_it_takes():
    with pytest.raises(InputError, match="logical_form"):
        ccgctx.entails([], tree("Ann:NP sang:IV"))
