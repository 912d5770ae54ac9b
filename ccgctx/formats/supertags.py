"""C&C's supertagged lines: `word|POS|category`, one sentence a line."""

from collections.abc import Iterator

from ccgctx._util.errors import InputError
from ccgctx._util.files import Lines
from ccgctx.formats.header import format_header, header_fields, parse_header, spelled_words
from ccgctx.formats.tags import known_columns, parts_of_speech
from ccgctx.grammar.category import parse_category
from ccgctx.grammar.dictionary import without_spaces
from ccgctx.text.analysis import Analysis
from ccgctx.text.sentence import BLANK, Sentence


def parse_supertags(lines: Lines) -> Iterator[Sentence]:
    header: dict[str, str] = {}
    count = 0
    for line in lines:
        tokens = line.split()
        if not tokens:
            continue
        # A sentence may start with the word `#`, but then a bar follows it.
        if tokens[0].startswith("#") and "|" not in tokens[0]:
            header = parse_header(line) if line.startswith("# ID=") else {}
            continue
        spelled = spelled_words(header)
        words, tags, supertags = [], [], []
        for place, token in enumerate(tokens, 1):
            fields = token.rsplit("|", 2)
            if len(fields) < 3 or not fields[0]:
                raise InputError(f"expected word|POS|category, not '{token[:80]}'")
            words.append(spelled.get(place, fields[0]))
            tags.append(fields[1] or BLANK)
            supertags.append(parse_category(fields[2]))
        count += 1
        yield Sentence(
            words,
            supertags,
            columns=known_columns({"pos": tags}),
            path=lines.name,
            line=lines.number,
            **header_fields(header, count, len(words)),
        )
        header = {}


def format_supertags(analysis: Analysis) -> str:
    tokens, altered = [], []
    tags = parts_of_speech(analysis.sentence)
    for place, leaf in enumerate(analysis.derivation.leaves(), 1):
        word = leaf.word if leaf.word.isalnum() else without_spaces(leaf.word)
        if word != leaf.word:
            altered.append(place)
        tokens.append(f"{word}|{tags[place - 1]}|{leaf.category.text}")
    return f"# {format_header(analysis, altered=altered)}\n{' '.join(tokens)}\n"
