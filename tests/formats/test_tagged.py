import pytest

from ccgctx import InputError, read_input

TAGGED = {
    "bars": "# written by a tagger\n\nOwls|NNS hunt|VBP .|.\n\n1/2|CD\n",
    "slashes": "\nOwls/NNS hunt/VBP ./.\n1/2/CD\n",
    "underscores": "Owls_NNS hunt_VBP ._.\r\n1/2_CD",
    "vertical": "Owls\tNNS\towl\nhunt\tVBP\thunt\n.\t.\t.\n\n\n# a note\n1/2\tCD",
    "penn": "(S (NP (NNS Owls)) (VP (VBP hunt) (NP (-NONE- *))) (. .))\n(NP (CD 1/2))",
    "indented": "( (S\n  (NP-SBJ (NNS Owls) )\n  (VP (VBP hunt) )\n  (. .) ))\n( (NP (CD 1/2) ))",
}


@pytest.fixture
def read(tmp_path):
    def read_text(text, **options):
        (tmp_path / "input").write_text(text, "utf-8")
        return list(read_input(tmp_path / "input", **options))

    return read_text


@pytest.mark.parametrize("name", TAGGED)
def test_tagged_text_gives_words_and_tags(read, name):
    assert [(each.words, each.column("pos")) for each in read(TAGGED[name])] == [
        (["Owls", "hunt", "."], ["NNS", "VBP", "."]),
        (["1/2"], ["CD"]),
    ]


@pytest.mark.parametrize(
    "line",
    ["TCP/IP", "TCP/IP and I/O", "and/or his/her", "1\tOK", "Ann\tI left", "(AP) Owls", "((sic))"],
)
def test_ordinary_text_stays_text(read, line):
    assert [each.words for each in read(line)] == [line.split()]


def test_the_format_can_be_named(read):
    assert read("TCP/IP I/O", format="text")[0].words == ["TCP/IP", "I/O"]
    assert read("owls/noun", format="tagged")[0].words == ["owls"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Owls|NNS hunt|VBP\nOwls hunt\n", "expected word|POS, not 'Owls'"),
        ("Owls\tNNS\nhunt\n", "expected a word, a tab and a part of speech"),
        ("(NP (NNS Owls))\n(NP (NNS Owls)\n\n", "never closed"),
        ("(NP (NNS Owls))\n)", "closes nothing"),
    ],
)
def test_a_damaged_file_names_the_line(read, text, reason):
    with pytest.raises(InputError) as caught:
        read(text)
    assert (reason in caught.value.reason, caught.value.line) == (True, 2)
