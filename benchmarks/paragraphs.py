"""How well `--paragraphs` finds a treebank's sentences.

    python benchmarks/paragraphs.py TREEBANK.conllu...

The sentences are run together, five to a paragraph, and wrapped at 72 columns. A sentence that has
no final mark, such as a heading, ends its paragraph.
"""

import argparse
import re
import tempfile
import textwrap
from collections import Counter
from pathlib import Path

import ccgctx
from ccgctx.experiment.tables import markdown_table
from ccgctx.text.paragraphs import is_final_mark

PARAGRAPH_SENTENCES = 5


def wrapped(sentences):
    space = " " if sum(" " in text for text in sentences) > len(sentences) / 2 else ""
    paragraphs = [[]]
    for text in sentences:
        paragraphs[-1].append(text)
        if len(paragraphs[-1]) == PARAGRAPH_SENTENCES or not any(map(is_final_mark, text[-2:])):
            paragraphs.append([])
    options = {"break_long_words": False} if space else {}
    width = 72 if space else 36
    return "\n\n".join(textwrap.fill(space.join(each), width, **options) for each in paragraphs)


def letters(texts):
    return Counter("".join(text.split()) for text in texts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", nargs="+", type=Path)
    rows = []
    for path in parser.parse_args().treebanks:
        gold = re.findall(r"^# text = (.*)", path.read_text("utf-8"), re.MULTILINE)
        with tempfile.TemporaryDirectory() as folder:
            (text := Path(folder, "text.txt")).write_text(wrapped(gold), "utf-8")
            read = ccgctx.read_input(text, ccgctx.Tokenizer(), paragraphs=True, format="text")
            found = [sentence.text for sentence in read]
        right = (letters(gold) & letters(found)).total()
        rows.append([path.stem, len(gold), f"{200 * right / (len(gold) + len(found)):.1f}"])
    print(markdown_table(["Treebank", "Sentences", "F1"], rows))


if __name__ == "__main__":
    main()
