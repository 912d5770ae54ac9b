"""How well the tokenizer recovers a dependency treebank's words from its `# text` comments.

Usage: python benchmarks/tokenization.py DICTIONARY TREEBANK.conllu
"""

import sys
from collections import Counter

from nltk.tokenize.destructive import NLTKWordTokenizer

from ccgctx._util.files import read_lines
from ccgctx.formats.dictionaries import read_dictionary
from ccgctx.text.tokenize import Tokenizer
from ccgctx.treebank import read_sentences


def main(dictionary: str, treebank: str) -> None:
    texts = [
        line.removeprefix("# text = ")
        for _, line in read_lines(treebank)
        if line.startswith("# text = ")
    ]
    gold = [Counter(sentence.words) for sentence in read_sentences(treebank)]
    tokenizers = {
        "ccgctx": Tokenizer(read_dictionary(dictionary)),
        "NLTK alone": NLTKWordTokenizer().tokenize,
    }
    for name, tokenize in tokenizers.items():
        found = [Counter(tokenize(text)) for text in texts]
        shared = sum((ours & theirs).total() for ours, theirs in zip(found, gold, strict=True))
        print(f"{name:<11} token F1 {200 * shared / sum(bag.total() for bag in found + gold):.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
