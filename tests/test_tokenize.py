import pickle
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ccgctx.grammar.dictionary import Dictionary
from ccgctx.text.tokenize import Tokenizer


def tokenizer(words):
    return Tokenizer(Dictionary(dict.fromkeys(words.split(), "N")))


@pytest.mark.parametrize(
    ("words", "sentence", "tokens"),
    [
        ("", "Owls hunt, don't they?", "Owls hunt , do n't they ?"),
        ("", "It’s the owl’s.", "It ’s the owl ’s ."),
        ("", "They cannot.", "They can not ."),
        ("cannot don't", "I cannot, I don’t.", "I cannot , I don’t ."),
        ("ca n't 've", "CAN’T, shouldn't've", "CA N’T , should n't 've"),
        ("do n't 's", "it 's , do n't", "it 's , do n't"),
        ("l' acqua", "L'acqua, l’olio, dell'acqua", "L' acqua , l’ olio , dell' acqua"),
        ("", '"Go," he said, “now”.', '" Go , " he said , “ now ” .'),
        ("", "``Go'' 'now' («sì»)", "`` Go '' ' now ' ( « sì » )"),
        ("", "Dr. Lee left the U.S. today.", "Dr. Lee left the U.S. today ."),
        ("approx. etc.", "(approx. two), etc.", "( approx. two ) , etc."),
        ("no no.", "No. 5 said no.", "No. 5 said no ."),
        ("Inc.", "at Owl Inc..", "at Owl Inc. ."),
        ("", "It left. Then rain...", "It left . Then rain ..."),
        ("", "$1,200.50 is -3.5% at 10:30", "$ 1,200.50 is -3.5 % at 10:30"),
        ("", "http://a.example/b?c=1, me@a.example.", "http://a.example/b?c=1 , me@a.example ."),
        ("", "https://a.example/Foo_(bar)", "https://a.example/Foo_(bar)"),
        ("", "(see www.a.example/b_(c)).", "( see www.a.example/b_(c) ) ."),
        ("", "[http://a.example/?b[]=c[1]]", "[ http://a.example/?b[]=c[1] ]"),
        ("猫", "https://a.example/wiki/猫_(动物)", "https://a.example/wiki/猫_(动物)"),
        ("是的 我们 喜欢 猫", "是的 我们喜欢猫", "是的 我们 喜欢 猫"),
        ("是 的 我们 猫", "是的 我们喜欢猫", "是 的 我们 喜欢 猫"),
        ("我们 猫 头", "我们 猫头", "我们 猫头"),
        ("我 爱 猫 好", "好 我爱猫", "好 我 爱 猫"),
        ("", "well-known and/or", "well-known and/or"),
        ("well known - e mail e-mail", "well-known e-mail", "well - known e-mail"),
        ("", "wait—no,yes!!", "wait — no , yes !!"),
        ("-LRB- :-) C++", "-LRB- C++ :-)", "-LRB- C++ :-)"),
        ("", "a\xa0b\tc\u200bd", "a b c d"),
        ("", "cafe\u0301, नमस्ते।", "cafe\u0301 , नमस्ते ।"),
        ("New~York New~York~City", "New York City, NEW YORK.", "New~York~City , NEW~YORK ."),
        ("New~York~City 10~a.m.", "New York at 10 a.m.", "New York at 10~a.m."),
        ("", "Hong~Kong", "Hong~Kong"),
        ("我们 我 喜欢 猫 只", "我们喜欢3只猫，喜欢熊掌。", "我们 喜欢 3 只 猫 ， 喜欢 熊掌 。"),
        ("我们 猫 头", "我们 喜欢 猫头鹰 。", "我们 喜欢 猫头鹰 。"),
    ],
)
def test_tokens(words, sentence, tokens):
    assert tokenizer(words)(sentence) == tokens.split()


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"ab1é猫 .,'’\"“()-/$#@<&`…", "n't", "do", "l'"])).map("".join))
def test_no_character_is_lost_or_rewritten(sentence):
    for words in ("", "do n't l' a b - . 猫"):
        tokens = tokenizer(words)(sentence)
        assert all(tokens)
        assert "".join(tokens) == sentence.replace(" ", "")


def test_a_hopelessly_long_line_still_shows_its_length():
    assert len(Tokenizer()("猫" * 60_000)) == 60_000


def test_tokenizers_can_be_sent_to_other_processes():
    assert pickle.loads(pickle.dumps(tokenizer("a~b")))("a b") == ["a~b"]


def test_ordinary_text_needs_no_slow_import():
    code = (
        "import sys, ccgctx.formats, ccgctx.text.tokenize;"
        "ccgctx.text.tokenize.Tokenizer()('A well-known owl, (hunting) ate 3.5 mice.');"
        "print({'nltk', 'scipy', 'rich'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
