"""`--paragraphs`."""

import textwrap
import warnings

import pytest

import ccgctx
from ccgctx import InputWarning, Tokenizer

PROSE = [
    "The owl left Rome.",
    "Dr. Lee saw it at 3.15 near the U.S. embassy, and J. Smith did too.",
    '"Did it hunt?" she asked.',
    '"It did not!"',
    "(Owls sleep by day.)",
    "It ate approx. Five mice were left.",
]


@pytest.fixture
def read(tmp_path):
    def read_text(text, tokenizer=None, **options):
        (tmp_path / "text.txt").write_text(text, "utf-8")
        tokenizer = tokenizer or Tokenizer({"approx.": "N/N"})
        return list(ccgctx.read_input(tmp_path / "text.txt", tokenizer, **options))

    return read_text


@pytest.mark.parametrize("width", [30, 47, 72, 1_000])
def test_wrapping_changes_nothing(read, width):
    paragraph = textwrap.fill(" ".join(PROSE), width)
    found = read(f"Owls\n{paragraph}\n\n\n{paragraph}", paragraphs=True)
    assert [each.text for each in found] == ["Owls", *PROSE, *PROSE]
    assert len({each.id for each in found}) == len(found)
    assert found[7].line == paragraph.count("\n") + 5


@pytest.mark.parametrize(
    "sentences",
    [
        ["他说：“猫睡了。”", "“你呢？”", "我有３．５元！"],
        ["「行く。」と言った。", "猫が寝た。"],
        ["बिल्ली सो रही है। ", "क्या वह जागी?"],
        ["هل نامت القطة؟ ", "نعم نامت. ", "ثم أكلت."],
        ["Πού είναι η γάτα; ", "Κοιμάται."],
        ["ድመቷ ተኛች። ", "ውሻው ሮጠ።"],
        ["Կատուն քնա՞ծ է։ ", "Այո։"],
        ["Er rief: „Komm her!“ ", "Sie kam."],
        ["« Il dort. » ", "Elle rit… ", "¿Y tú?"],
        ["डॉ. राम आया॥ ", "वह सोया| ", "वह जागा।"],
        ["I am ha[[y. ", "So are you."],
        ["1. Owls hunt. ", "They sleep by day."],
        ["the owl slept. ", "then it woke. ", "it ate."],
    ],
)
def test_any_script(read, sentences):
    found = read("".join(sentences), paragraphs=True)
    assert [each.text for each in found] == list(map(str.strip, sentences))


def test_a_line_break_is_no_space_in_chinese_or_in_a_broken_word(read):
    assert read("我们喜\n欢猫。", paragraphs=True)[0].text == "我们喜欢猫。"
    [sentence] = read("An example is a well-\nknown exam-\nple here.", paragraphs=True)
    assert sentence.text == "An example is a well-known example here."


def test_tokenized_text_and_corrections(read):
    text = "Mr. [[ Lee . Jr ]] left [[. :: .]] He\n[[saw :: N]] etc. Rome ."
    first, second = read(text, str.split, paragraphs=True, brackets=True)
    assert (len(first.words), first.spans, second.id) == (6, [(1, 4)], "1.2")
    assert second.words[second.corrections[0][0]] == "saw"


@pytest.mark.parametrize(
    "text", [" ".join(PROSE), "The owl saw\nthe fox.\n", "猫睡了。狗跑了。\n" * 30]
)
def test_paragraphs_get_one_hint(read, text):
    with pytest.warns(InputWarning, match="--paragraphs") as caught:
        read(text)
    assert len(caught) == 1


def test_a_sentence_a_line_gets_none(read):
    with warnings.catch_warnings(action="error"):
        read("\n".join(PROSE))
        read("Mrs. Lee left.\n")
        read("the owl slept\nit woke\n")


def test_the_commands_take_it(trained, command, tmp_path):
    trained("default").save("model")
    (tmp_path / "text").write_text("The dog saw\nthe cat. The cat slept.")
    (tmp_path / "words").write_text("the NP/N\ndog N\ncat N\nsaw (S\\NP)/NP\nslept S\\NP\n. .")
    output = command("parse", "model", "text", "--paragraphs", "--format", "tokens").stdout
    assert output == "The dog saw the cat .\nThe cat slept .\n"
    result = command(
        "train", "--dictionary", "words", "--text", "text", "--paragraphs", "-o", "new"
    )
    assert "Used 2 raw sentences" in result.stderr
