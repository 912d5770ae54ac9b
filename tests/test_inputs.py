"""The text that users bring, through `train`, `parse` and `evaluate` and through the API."""

import json
import subprocess
import sys
import unicodedata

import pytest
from click.testing import CliRunner

from ccgctx._util.errors import InputError
from ccgctx._util.limits import MAX_SENTENCE_TOKENS
from ccgctx.analysis.evaluation import evaluate
from ccgctx.cli import cli
from ccgctx.formats.dictionaries import read_dictionary
from ccgctx.formats.output import OUTPUT_FORMATS
from ccgctx.learn import train
from ccgctx.parser import Parser
from ccgctx.text.sentence import Sentence
from ccgctx.treebank import read_sentences, read_text

WORDS = {
    "NP/N": "the l'",
    "N": "owl mouse café acqua 猫",
    "N/N": "old",
    "NP": "we McCoy Mr.~Lee",
    r"S\NP": "sleep sleeps",
    r"(S\NP)/NP": "see sees",
    r"(S\NP)/(S\NP)": "do",
    r"(S\NP)\(S\NP)": "n't",
    "conj": "and",
    ".": ".",
    "LRB": "-LRB-",
    "RRB": ")",
}
TEXT = """the owl sees the mouse .
the old mouse sleeps .
we don't see the café .
McCoy and Mr. Lee sleep .
we see l'acqua (and the 猫).
"""
TRAIN = ["--burn-in", "2", "--sweeps", "2"]


def run(*arguments, input=None):
    return CliRunner().invoke(cli, list(map(str, arguments)), input, catch_exceptions=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("inputs")
    entries = [f"{word}\t{tag}\n" for tag, words in WORDS.items() for word in words.split()]
    (path / "words.tsv").write_bytes("".join(entries).encode())
    (path / "raw.txt").write_bytes(TEXT.encode() * 4)
    return path


def train_command(dictionary, text, model, *options):
    return run("train", "--dictionary", dictionary, "--text", text, "-o", model, *TRAIN, *options)


@pytest.fixture(scope="module", params=["default", "paper"])
def preset(request):
    return request.param


@pytest.fixture(scope="module")
def model(folder, preset):
    path = folder / f"{preset}.model"
    result = train_command(folder / "words.tsv", folder / "raw.txt", path, "--preset", preset)
    assert result.exit_code == 0, result.stderr
    return path


@pytest.fixture(scope="module")
def parser(model):
    return Parser.load(model)


@pytest.fixture
def parse(model, parser, tmp_path):
    """Parses a file by the command and by the API, which must agree; gives the JSON records."""

    def both(text, tokenized=False):
        path = tmp_path / "text.txt"
        path.write_bytes(text.encode())
        result = run("parse", model, path, "--format", "jsonl", *["--tokenized"] * tokenized)
        assert result.exit_code == 0, result.stderr
        records = [json.loads(line) for line in result.stdout.splitlines()]
        lines = read_text(path, None if tokenized else parser.tokenizer)
        for record, (number, tokens) in zip(records, lines, strict=True):
            analysis = parser.parse(tokens)
            assert (record["id"], record["words"]) == (str(number), tokens)
            assert record["heads"] == analysis.derivation.heads()
            assert record["fallback"] == analysis.fallback
        return records

    return both


def structure(record):
    return record["supertags"], record["branches"], record["score"]


def test_untidy_whitespace_gives_the_clean_result_and_the_true_lines(parse):
    clean = parse("the owl sleeps .\nwe see the mouse .\n")
    untidy = parse("\ufeff\r\n the  owl\tsleeps\xa0. \r\n \t\r\nwe see the mouse .")
    assert [record.pop("id") for record in untidy] == ["2", "4"]
    assert [record.pop("id") for record in clean] == ["1", "2"]
    assert untidy == clean


def test_untidy_files_train_the_same_model(folder, model, preset, tmp_path):
    text, words = tmp_path / "raw.txt", tmp_path / "words.csv"
    text.write_bytes(("\ufeff" + TEXT.replace(" ", " \t").replace("\n", "\r\n\r\n") * 4).encode())
    table = (folder / "words.tsv").read_bytes().decode().replace("\t", ";").replace("\n", "\r\n")
    words.write_bytes(f"\ufeffWord;Category\r\n;\r\n{table}".encode())
    train_command(words, text, tmp_path / "model", "--preset", preset)
    outputs = [run("parse", path, input=TEXT).stdout for path in (model, tmp_path / "model")]
    assert "Sentence 5" in outputs[0]
    assert outputs[0] == outputs[1]


@pytest.mark.parametrize("format", ["auto", "conllu", "jsonl", "supertags", "prolog"])
def test_awkward_tokens_come_back_intact(model, tmp_path, format):
    tokens = [*"()[]{}<>|\\/\"'&", "<script>", "a|b", "1\\/2"]
    result = run("parse", model, "--tokenized", "--format", format, input=" ".join(tokens))
    (tmp_path / "out").write_text(result.stdout)
    assert [sentence.words for sentence in read_sentences(tmp_path / "out")] == [tokens]


def test_both_spellings_of_a_bracket_are_one_word(parse):
    named, literal = parse("-LRB- we sleep -RRB-\n( we sleep )", tokenized=True)
    assert named["words"][0] == "-LRB-"
    assert named["supertags"][0] == "LRB"
    assert structure(named) == structure(literal)


def test_text_is_split_to_match_the_dictionary(parse):
    curly, straight, quoted = parse("we don’t see l’acqua.\nwe don't see l'acqua.\n“Mr. Lee”")
    assert curly["words"] == ["we", "do", "n’t", "see", "l’", "acqua", "."]
    assert structure(curly) == structure(straight)
    assert quoted["words"] == ["“", "Mr.~Lee", "”"]


def test_accents_and_scripts(parse):
    text = "the café sees the 猫"
    composed, decomposed = parse(f"{text}\n{unicodedata.normalize('NFD', text)}")
    assert decomposed["words"][1] == "cafe\u0301"
    assert composed["supertags"] == ["NP/N", "N", r"(S\NP)/NP", "NP/N", "N"]
    assert structure(composed) == structure(decomposed)


def test_capitals_fall_back_on_the_dictionary(parse):
    plain, *capitals = parse("the owl sees McCoy\nThe owl sees McCoy\nTHE OWL SEES MCCOY")
    # The scores may differ, since the default's tagger sees the case of a word's neighbours.
    assert [structure(record)[:2] for record in capitals] == [structure(plain)[:2]] * 2


@pytest.mark.parametrize(
    "text", ["the old", "see the owl .", "owl and mouse and", ".", "zib zob zub", "the the the the"]
)
def test_any_words_get_one_tree(parse, parser, text):
    (record,) = parse(text)
    assert record["words"] == text.split()
    assert record["heads"].count(0) == 1
    rules = {branch["rule"] for branch in record["branches"]}
    assert record["fallback"] or "other" not in rules


def test_the_length_limit(model, parser):
    longest = ["the", *["old"] * (MAX_SENTENCE_TOKENS - 2), "owl"]
    text = f"{' '.join(longest)} sleeps\n{' '.join(longest)}\nwe sleep\n"
    result = run("parse", model, "--format", "jsonl", input=text)
    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(record["id"], len(record["words"])) for record in records] == [
        ("2", MAX_SENTENCE_TOKENS),
        ("3", 2),
    ]
    assert f"line 1: {MAX_SENTENCE_TOKENS + 1} tokens" in result.stderr
    with pytest.raises(InputError, match=f"{MAX_SENTENCE_TOKENS + 1} tokens"):
        parser.parse([*longest, "sleeps"])


def test_a_gold_sentence_past_the_limit_counts_as_wrong(parser):
    length = MAX_SENTENCE_TOKENS + 1
    too_long = Sentence(["old"] * length, heads=[0] + [1] * (length - 1))
    scores = evaluate(parser, [too_long, Sentence(["we", "sleep"], heads=[2, 0])])
    assert (scores.tokens, scores.coverage) == (length + 2, 50)
    assert scores.dependency_accuracy == pytest.approx(100 * 2 / (length + 2))


def test_evaluate_agrees_with_parse_then_score(model, tmp_path):
    gold, output = tmp_path / "gold.auto", tmp_path / "output"
    gold.write_text(
        "(<T PP 0 2> (<L S _ _ we S>) (<L N _ _ sleep N>) )\n"
        r"(<T S 1 2> (<L NP _ _ McCoy NP>) (<L S\NP _ _ sleeps S\NP>) )"
    )
    parsed = run("parse", model, "--format", "auto", "--nbest", 3, input="we sleep\nMcCoy sleeps")
    output.write_text(parsed.stdout)
    figures = json.loads(run("evaluate", model, gold, "--json").stdout)
    assert figures == json.loads(run("score", gold, output, "--json").stdout)
    assert figures["dependency_accuracy"] == figures["supertag_accuracy"] == 50
    assert "\nknown " in run("evaluate", model, gold, "--details").stdout


def test_bytes_that_are_not_utf8(folder, model, tmp_path):
    path = tmp_path / "latin.txt"
    path.write_bytes("we sleep\nthe café\n".encode("latin-1"))
    with pytest.raises(InputError, match=r"latin\.txt, line 2: .*--encoding") as error:
        list(read_text(path))
    for result in (
        run("parse", model, path),
        train_command(folder / "words.tsv", path, tmp_path / "model"),
    ):
        assert result.exit_code == 1
        assert str(error.value) in result.stderr
    assert "café" in run("parse", model, path, "--encoding", "latin-1").stdout


def test_an_answer_depends_on_nothing_but_the_sentence(model, parser, tmp_path):
    sentences = [*TEXT.splitlines(), "zib sees zob", "the zob and zib sleep"]
    parser.save(tmp_path / "before")
    alone = [parser.parse(sentence) for sentence in sentences]
    for threads in (1, 3):
        batch = list(parser.parse_many(sentences[::-1] * 120, threads=threads))
        assert [(each.derivation, each.score) for each in batch] == [
            (each.derivation, each.score) for each in alone[::-1] * 120
        ]
    parser.save(tmp_path / "after")
    assert (tmp_path / "before").read_bytes() == (tmp_path / "after").read_bytes()


@pytest.mark.parametrize(
    "format", [name for name in OUTPUT_FORMATS if name not in ("tokens", "marked", "jigg")]
)
def test_every_format_holds_an_n_best_list(model, format):
    best, three = (
        run("parse", model, "--format", format, "--nbest", count, input="zib sees zob").stdout
        for count in (1, 3)
    )
    assert three.count("zib") == 3 * best.count("zib") > 0


@pytest.mark.parametrize("preset", ["default"], scope="module")
def test_a_closed_pipe_is_a_quiet_exit(model, tmp_path):
    (tmp_path / "long.txt").write_bytes(TEXT.encode() * 200)
    command = [sys.executable, "-m", "ccgctx", "parse", model, tmp_path / "long.txt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"Sentence 1")
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_malformed_dictionary_stops_training(folder, tmp_path):
    (tmp_path / "bad.tsv").write_text("the\tNP/N\nowl\tN/\n")
    result = train_command(tmp_path / "bad.tsv", folder / "raw.txt", tmp_path / "model")
    assert "bad.tsv, line 2: malformed category 'N/' at column 3" in result.stderr
    assert not (tmp_path / "model").exists()


def test_a_dictionary_for_another_text_names_the_missing_words(folder, tmp_path):
    text = ["il gufo vede il topo", "il topo dorme"] * 10
    (tmp_path / "other.txt").write_text("\n".join(text))
    message = train_command(folder / "words.tsv", tmp_path / "other.txt", tmp_path / "m").stderr
    assert "Warning" in message or "Error" in message
    assert "topo" in message
    with pytest.warns(UserWarning, match="topo"):
        train(read_dictionary(folder / "words.tsv"), text, burn_in=1, sweeps=1)


def test_a_dictionary_under_which_nothing_parses_says_so(tmp_path):
    (tmp_path / "words.tsv").write_text("we\tNP\nsleep\tPP\n")
    (tmp_path / "raw.txt").write_text("we sleep\n" * 10)
    result = train_command(tmp_path / "words.tsv", tmp_path / "raw.txt", tmp_path / "model")
    assert "Warning" in result.stderr or "Error" in result.stderr
    assert "pars" in result.stderr
