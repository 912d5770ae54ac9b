"""C&C's supertagged lines: `word|POS|category`, one sentence a line."""

from collections.abc import Iterator

from ccgctx._util.errors import InputError
from ccgctx._util.files import Lines
from ccgctx.formats.header import Header, format_header, parse_header
from ccgctx.grammar.category import parse_category
from ccgctx.grammar.dictionary import without_spaces
from ccgctx.text.analysis import Analysis
from ccgctx.text.sentence import Sentence


def parse_supertags(lines: Lines) -> Iterator[Sentence]:
    header = None
    count = 0
    for line in lines:
        tokens = line.split()
        if not tokens:
            continue
        # A sentence may start with the word `#`, but then a bar follows it.
        if tokens[0].startswith("#") and "|" not in tokens[0]:
            header = parse_header(line) if line.startswith("# ID=") else None
            continue
        words, supertags = [], []
        for token in tokens:
            word, *tags = token.rsplit("|", 2)
            if not word or len(tags) < 2:
                raise InputError(f"expected word|POS|category, not '{token[:80]}'")
            words.append(word)
            supertags.append(parse_category(tags[-1]))
        count += 1
        name, _, fallback, rank = header or Header(str(count))
        yield Sentence(words, supertags, None, name, fallback, rank, lines.name, lines.number)
        header = None


def format_supertags(analysis: Analysis) -> str:
    tokens = [
        f"{node.word if node.word.isalnum() else without_spaces(node.word)}|_|{node.category.text}"
        for node in analysis.derivation.leaves()
    ]
    return f"# {format_header(analysis)}\n{' '.join(tokens)}\n"
