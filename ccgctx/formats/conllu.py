"""CoNLL-U, the format of Universal Dependencies. Supertags are kept in the MISC column."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ccgctx._util.errors import InputError
from ccgctx._util.files import Lines, StrPath, parse_file
from ccgctx.formats.header import make_header
from ccgctx.grammar.category import Category, parse_category
from ccgctx.text.analysis import Analysis, Fallback
from ccgctx.text.sentence import Sentence

_SUPERTAG = re.compile(r"(?:^|\|)Supertag=([^|]+)")
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")  # a multiword token or an empty node


class Word(NamedTuple):
    form: str
    upos: str
    feats: str
    """As written, such as `Case=Nom|Number=Sing`; `_` where there are none."""
    head: int
    """Counting words from 1; the root has 0."""
    deprel: str
    supertag: Category | None = None


@dataclass(frozen=True, slots=True)
class DependencySentence:
    """The syntactic words of one sentence: no multiword tokens, no empty nodes."""

    id: str
    line: int
    words: tuple[Word, ...]
    fallback: Fallback | None = None
    rank: int = 1

    def flat(self, path: str | None = None) -> Sentence:
        supertags = [word.supertag for word in self.words if word.supertag]
        return Sentence(
            [word.form for word in self.words],
            supertags if len(supertags) == len(self.words) else None,
            [word.head for word in self.words],
            self.id,
            self.fallback,
            self.rank,
            path,
            self.line,
        )


def read_conllu(path: StrPath | None, encoding: str = "utf-8") -> Iterator[DependencySentence]:
    """Heads are checked to lie within their sentence, but not to form a tree."""
    return parse_file(path, parse_conllu, encoding)


def parse_conllu(lines: Lines) -> Iterator[DependencySentence]:
    comments: dict[str, str] = {}
    words: list[Word] = []
    count = first_line = 0
    for line in itertools.chain(lines, [""]):
        line = line.strip()
        if line.startswith("#"):
            key, _, value = line[1:].partition("=")
            comments[key.strip()] = value.strip()
        elif line:
            first_line = first_line or lines.number
            if word := _word(line.split("\t"), len(words) + 1):
                words.append(word)
        elif words:
            count += 1
            yield _sentence(words, comments, count, first_line)
            comments, words, first_line = {}, [], 0


def _word(columns: list[str], position: int) -> Word | None:
    if len(columns) != 10:
        raise InputError(f"CoNLL-U has 10 columns between tabs; this line has {len(columns)}")
    index, form, _, upos, _, feats, head, deprel, _, misc = map(str.strip, columns)
    if index != str(position):
        if _NOT_A_WORD.fullmatch(index):
            return None
        raise InputError(f"expected word {position}, not '{index}'; is a blank line missing?")
    if not form:
        raise InputError("the word is empty")
    if not head.isdecimal() or len(head) > 9:
        raise InputError(f"the head of '{form}' must be a word's number, not '{head}'")
    tagged = _SUPERTAG.search(misc)
    return Word(form, upos, feats, int(head), deprel, parse_category(tagged[1]) if tagged else None)


def _sentence(
    words: list[Word], comments: dict[str, str], count: int, line: int
) -> DependencySentence:
    for word in words:
        if word.head > len(words):
            raise InputError(f"the head of '{word.form}' lies outside the sentence", line=line)
    name = comments.get("sent_id") or str(count)
    # In other people's files a comment of the same name may mean anything.
    ours = comments if words[0].supertag else {}
    header = make_header(name, None, ours.get("fallback"), ours.get("rank", 1))
    if header.rank != 1:
        name = name.removesuffix(f"-{header.rank}")
    return DependencySentence(name, line, tuple(words), header.fallback, header.rank)


def format_conllu(analysis: Analysis) -> str:
    words, supertags, heads = analysis.derivation.columns()
    if not "".join(words).isprintable():
        words = [" ".join(word.split()) for word in words]
    # Identifiers must be unique, so each later analysis of a sentence gets a suffix.
    suffix = "" if analysis.rank == 1 else f"-{analysis.rank}\n# rank = {analysis.rank}"
    rows = [f"# sent_id = {'_'.join(analysis.id.split())}{suffix}\n# text = {' '.join(words)}\n"]
    if analysis.score is not None:
        rows.append(f"# score = {analysis.score:.4f}\n")
    if analysis.fallback:
        rows.append(f"# fallback = {analysis.fallback}\n")
    rows += [
        f"{index}\t{word}\t_\t_\t{tag.text}\t_\t{head}\t{'dep' if head else 'root'}\t_"
        f"\tSupertag={tag.text}\n"
        for index, word, tag, head in zip(itertools.count(1), words, supertags, heads)
    ]
    return "".join(rows) + "\n"
