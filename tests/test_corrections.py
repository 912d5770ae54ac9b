"""`[[word :: category]]` and `[[a phrase]]`, in parsing and in training."""

import warnings

import pytest

import ccgctx
from ccgctx import Bracketed, Dictionary, InputError, InputWarning, Tokenizer, parse_category
from ccgctx.text.fusion import Fusions

VERB, OF_NOUN, OF_VERB = r"(S\NP)/NP", r"(NP\NP)/NP", r"((S\NP)\(S\NP))/NP"
DICTIONARY = {
    **{"the": "NP/N", "owl": "N", "hat": "N", "Kim": "NP", "slept": r"S[dcl]\NP"},
    **{"saw": VERB, "with": [OF_NOUN, OF_VERB], ".": "."},
}
TEXT = ["Kim saw the owl with the hat .", "the owl slept .", "Kim saw the hat ."] * 3
N = parse_category("N")


@pytest.fixture(scope="module", params=["default", "paper"])
def parser(request):
    return ccgctx.train(DICTIONARY, TEXT, preset=request.param, burn_in=4, sweeps=2)


def supertags(analysis):
    return list(map(str, analysis.derivation.supertags()))


@pytest.mark.parametrize(
    ("line", "tokens", "spans", "corrections"),
    [
        ("the [[saw :: N]].", "the saw .", [], [(1, "N")]),
        ("[[the [[saw::n]]]] fell", "the saw fell", [(0, 2)], [(1, "N")]),
        ("[[[[ran :: S[dcl]]] far]]", "ran far", [(0, 2)], [(0, "S[dcl]")]),
        ("[[don't :: N]] [[. :: .]] [[: :: :]]", "don't . :", [], [(0, "N"), (1, "."), (2, ":")]),
        ("in [[New York :: NP]]", "in New~York", [], [(1, "NP")]),
        (r"[[and :: (X\X)/X]]", "and", [], [(0, "conj")]),
        ("a :: b [[ :: c ]] x|N", "a :: b :: c x|N", [(3, 5)], []),
        ("[[via della]] [[casa :: N]]", "via di la casa", [(0, 3)], [(3, "N")]),
        ("[[della :: PP/NP + NP/N]] casa", "di la casa", [], [(0, "PP/NP"), (1, "NP/N")]),
    ],
)
def test_the_notation(line, tokens, spans, corrections):
    tokenizer = Tokenizer(
        Dictionary({"New York": "NP", "x|N": "N"}), Fusions({"della": ["di", "la"]}, {})
    )
    marked = Bracketed.parse(line, tokenizer)
    assert (marked.tokens, marked.spans) == (tokens.split(), spans)
    assert [(place, str(category)) for place, category in marked.corrections] == corrections
    assert Bracketed.parse(str(marked), tokenizer) == marked


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("[[the owl :: NP]]", "a category goes on one word, but 'the owl' is 2"),
        ("[[owl :: N/]]", "malformed category"),
        ("[[[[owl :: N]] :: NP]]", "'owl' is given two categories"),
        ("owl :: N]]", "closes no"),
    ],
)
def test_a_slip_in_the_notation_is_named_with_its_line(line, message, tmp_path):
    (tmp_path / "text").write_text(f"fine\n{line}\n")
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        list(ccgctx.read_input(tmp_path / "text", brackets=True))


@pytest.mark.parametrize(("category", "head"), [(OF_NOUN, 3), (OF_VERB, 2)])
def test_the_rest_is_parsed_around_a_correction(parser, category, head):
    marked = Bracketed.parse(f"Kim saw the owl [[with :: {category}]] the hat .")
    analyses = parser.nbest(marked, 5)
    assert analyses[0].derivation.columns()[2][4] == head
    assert {supertags(each)[4] for each in analyses} == {category}
    assert list(parser.supertags(marked)[4]) == [parse_category(category)]


def test_a_correction_overrules_the_dictionary_and_may_leave_out_features(parser):
    analysis = parser.parse(Bracketed.parse(r"the [[saw :: N]] [[owl :: S\NP]] ."))
    assert supertags(analysis) == ["NP/N", "N", r"S[dcl]\NP", "."]
    assert (analysis.unlisted, analysis.fallback) == ((2, 3), None)


def test_what_cannot_be_met_is_reported(parser, command, tmp_path):
    parser.save("model")
    lines = [
        "[[Kim :: NP]] slept",
        "[[owl :: N]] [[slept :: NP/N]]",
        "[[Kim :: PP]] slept",
    ]
    (tmp_path / "text").write_text("\n".join(lines))
    result = command("parse", "model", "text", "--brackets", "--format", "supertags")
    assert "line 1" not in result.stderr
    assert "text, line 2: no derivation obeys" in result.stderr
    assert "text, line 3: 'Kim' cannot be PP" in result.stderr
    assert "owl|_|N slept|_|NP/N" in result.stdout


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_training_obeys_corrections_and_learns_from_them(preset):
    lines = ["the [[Saw :: N]] slept .", "Kim [[relies :: (S\\NP)/PP]] [[on :: PP/NP]] Kim ."]
    lines += [f"Kim saw the owl [[with :: {OF_VERB}]] the hat ."] * 10
    parser = ccgctx.train(DICTIONARY, map(Bracketed.parse, lines), preset=preset, burn_in=4)
    uses = {str(row.category): row.uses for row in ccgctx.word_categories(parser, "with")}
    assert (uses[OF_VERB], uses[OF_NOUN]) == (10, 0)
    assert supertags(parser.parse("Kim saw the hat with the owl ."))[4] == OF_VERB
    assert supertags(parser.parse("the owl relies on the hat ."))[2:4] == [r"(S\NP)/PP", "PP/NP"]
    assert set(map(str, parser.dictionary["Saw"])) == {"N", VERB}


def test_training_names_a_sentence_whose_corrections_leave_no_parse():
    lines = ["[[Kim :: NP]] slept", "[[the :: NP]] [[owl :: N]] [[slept :: N]]"]
    with pytest.warns(InputWarning, match="line 2: no derivation obeys .* left out") as caught:
        ccgctx.train(DICTIONARY, [*map(Bracketed.parse, lines), *TEXT])
    assert len(caught) == 1


def test_a_complete_word_takes_nothing_else_even_after_saving(tmp_path):
    sentence = "the Kim slept ."
    assert ccgctx.train(DICTIONARY, TEXT).parse(sentence).unlisted
    complete = {word: [*Dictionary(DICTIONARY)[word], "only"] for word in DICTIONARY}
    text = [*TEXT, sentence, "THE owl slept"]
    ccgctx.train(complete | {"<*ed>": [VERB, "only"]}, text).save(tmp_path / "model")
    parser = ccgctx.Parser.load(tmp_path / "model")
    for word in ("Kim", "THE", "The", "walked"):
        assert len(ccgctx.word_categories(parser, word)) == 1
    for words in (sentence, "The KIM slept .", "the walked slept ."):
        analysis = parser.parse(words)
        assert (analysis.fallback is not None, analysis.unlisted) == (True, ())


def test_a_pattern_gives_unknown_words_their_category(parser):
    with warnings.catch_warnings(action="ignore"):
        patterned = ccgctx.train(
            DICTIONARY | {"<*ed>": VERB, "<number>": "NP"},
            [*TEXT, "Kim fed 12"],
            preset=parser.settings,
        )
    for word, category in ("fed", VERB), ("greeted", VERB), ("12", "NP"), ("3.5", "NP"):
        likeliest = ccgctx.word_categories(patterned, word)[0]
        assert (str(likeliest.category), likeliest.listed) == (category, True)
        assert likeliest.probability > 0.7


@pytest.mark.parametrize("mark", ["owl: N", "owl = N", "owl|N", r"owl (S\NP)/NP"])
def test_another_sign_for_a_category_gets_a_hint(mark, tmp_path):
    (tmp_path / "text").write_text(f"[[the [[owl :: N]]]] slept\nthe [[{mark}]] slept\n")
    with pytest.warns(InputWarning, match="line 2: .* is read as a phrase") as caught:
        list(ccgctx.read_input(tmp_path / "text", brackets=True))
    assert len(caught) == 1


def test_an_ending_without_its_brackets_gets_a_hint():
    with pytest.warns(InputWarning, match=r"'-ed' is read as a word; .* <\*ed>"):
        ccgctx.train(DICTIONARY | {"-ed": VERB}, [f"Kim {verb}ed Kim" for verb in "flw"])


@pytest.mark.parametrize(
    ("line", "text"),
    [("太郎が[[本 :: NP]]を読んだ。", "太郎が本を読んだ。"), ("[[a]][[saw :: N]].", "a saw.")],
)
def test_marks_leave_the_text_as_it_was(line, text, tmp_path):
    (tmp_path / "text").write_text(line, "utf-8")
    assert next(ccgctx.read_input(tmp_path / "text", Tokenizer(), brackets=True)).text == text


@pytest.mark.parametrize("entry", ["<-ed>", "<*ed", "<numbers>", "<*ed|*en>", "un*>"])
def test_a_mistyped_pattern_gets_a_hint(entry):
    with pytest.warns(InputWarning, match="is read as a word; a pattern is"):
        ccgctx.train(DICTIONARY | {entry: VERB}, ["Kim saw Kim"], burn_in=0, sweeps=1)


def test_a_pattern_hint_names_its_line_and_spares_a_large_dictionarys_strays(tmp_path, recwarn):
    (path := tmp_path / "words").write_text("owl\tN\n-ll\tN\n")
    ccgctx.read_dictionary(path)
    assert "words, line 2: the entry '-ll'" in str(recwarn.pop(InputWarning).message)
    path.write_text("-ll\tN\n<br>\tN\n" + "".join(f"w{n}ll\tN\n" for n in range(3_000)))
    ccgctx.read_dictionary(path)
    assert not recwarn
