"""CoNLL-U, the format of Universal Dependencies. Supertags are kept in the MISC column."""

import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any
from urllib.parse import quote, unquote

from ccgctx._util.errors import InputError
from ccgctx._util.files import Lines, StrPath, parse_file
from ccgctx.formats.auto import parse_derivation
from ccgctx.formats.brackets import format_skeleton, parse_skeleton
from ccgctx.formats.header import escape_name, remarks
from ccgctx.grammar.category import CONJ, Category, parse_category
from ccgctx.grammar.dictionary import JOINER, word_key
from ccgctx.text.analysis import Analysis
from ccgctx.text.fusion import fused_tokens
from ccgctx.text.sentence import BLANK, Sentence
from ccgctx.text.surface import surface_forms
from ccgctx.text.ud_tree import UPOS
from ccgctx.ud import ud_tree

# Our names for the ten columns.
_COLUMNS = {
    "ID": "id",
    "FORM": "form",
    "LEMMA": "lemma",
    "UPOS": "upos",
    "XPOS": "pos",
    "FEATS": "features",
    "HEAD": "head",
    "DEPREL": "relation",
    "DEPS": "deps",
    "MISC": "misc",
}
_STANDARD = tuple(_COLUMNS.values())
_OTHER_ROW = re.compile(r"\d+[-.]\d+")  # a multiword token or an empty node
_MULTIWORD = re.compile(r"\d+-")
_COMMENT = re.compile(r"#\s*([^\s=]*)\s*=?\s*(.*)")
_UNSAFE_IN_NAME = re.compile(r"[\s\x00-\x1f]|%(?=[0-9A-Fa-f]{2})")
_OUR_COMMENTS = ("rank", "score", "fallback", "derivation")
_OUR_MISC = ("Supertag", "Unlisted", "Spelling")
_NO_SPACE = "SpaceAfter=No"


def read_conllu(path: StrPath | None, encoding: str = "utf-8") -> Iterator[Sentence]:
    """Heads are checked to lie within their sentence, but not to form a tree."""
    return parse_file(path, parse_conllu, encoding)


def parse_conllu(lines: Lines) -> Iterator[Sentence]:
    """CoNLL-U Plus, whose first line names the columns, is read too."""
    names: Sequence[str] = _STANDARD
    comments: list[str] = []
    rows: list[list[str]] = []
    other_rows: list[tuple[int, str]] = []
    count = first_line = 0
    for written in itertools.chain(lines, [""]):
        cells = written.split()
        # Most lines are simply the next word, with nothing to trim or to complain of.
        is_next = len(cells) == len(names) and _number(cells[0]) == len(rows) + 1
        if is_next and "\t".join(cells) == written:
            first_line = first_line or lines.number
            rows.append(cells)
        elif (line := written.strip()).startswith("#"):
            key, value = _key_and_value(line)
            if key == "global.columns":
                names = _column_names(value)
            else:
                comments.append(line)
        elif line:
            first_line = first_line or lines.number
            cells = _cells(written.lstrip(), names, len(rows) + 1)
            if cells[0].isdecimal():
                rows.append(cells)
            else:
                named = dict(zip(names, cells, strict=True))
                other_rows.append((len(rows), "\t".join(named.get(n, BLANK) for n in _STANDARD)))
        elif rows:
            count += 1
            try:
                fields = _fields(dict(zip(names, zip(*rows, strict=True), strict=True)), comments)
            except InputError as error:
                raise InputError(error.reason, line=first_line) from error
            fields["id"] = fields["id"] or str(count)
            yield Sentence(**fields, other_rows=other_rows, path=lines.name, line=first_line)
            comments, rows, other_rows, first_line = [], [], [], 0


def _key_and_value(comment: str) -> tuple[str, str]:
    match = _COMMENT.match(comment)
    assert match is not None
    return match[1], match[2]


def _column_names(listed: str) -> list[str]:
    names = [_COLUMNS.get(name, name) for name in listed.split()]
    if names[:1] != ["id"] or "form" not in names:
        raise InputError("global.columns must start with ID and include FORM")
    return names


def _cells(line: str, names: Sequence[str], place: int) -> list[str]:
    cells = [cell.strip() for cell in line.split("\t")]
    while len(cells) > len(names) and not cells[-1]:
        cells.pop()
    if len(cells) != len(names):
        raise InputError(
            f"CoNLL-U has {len(names)} columns between tabs; this line has {len(cells)}. "
            "Name other columns in a first line such as '# global.columns = ID FORM UPOS'"
        )
    if cells[0] != str(place) and not _OTHER_ROW.fullmatch(cells[0]):
        raise InputError(f"expected word {place}, not '{cells[0]}'; is a blank line missing?")
    if not cells[names.index("form")]:
        raise InputError("the word is empty")
    return [cell or BLANK for cell in cells]


def _fields(table: dict[str, Sequence[str]], comments: list[str]) -> dict[str, Any]:
    """A sentence's columns and comments as keywords for `Sentence`."""
    said = dict(map(_key_and_value, comments))
    del table["id"]
    words = list(table.pop("form"))
    fields: dict[str, Any] = {
        "id": unquote(said.get("sent_id") or said.get("ID", "")),
        "words": words,
        "heads": _heads(table.pop("head", ()), words),
        "text": said.get("text", ""),
        "comments": comments,
    }
    # In other people's files a comment named like one of ours may mean anything.
    misc = table.get("misc", [BLANK])
    if "Supertag=" in "\t".join(misc):
        _read_our_own(fields, table, said)
    elif all("(<L " in cell for cell in misc):  # depccg spreads an AUTO line down this column
        derivation, words, _ = parse_derivation(" ".join(misc).split(), {})
        failed = words == ["FAILED"]
        fields |= {"heads": None, "comments": [], "failed": failed}
        fields |= {"words": []} if failed else {"words": words, "derivation": derivation}
        table = {name: table[name] for name in ("lemma", "pos") if name in table and not failed}
    elif (rank := said.get("rank", "")).isdecimal() and fields["id"].endswith(f"-{rank}"):
        fields |= {"rank": int(rank[:9]), "id": fields["id"].removesuffix(f"-{rank}")}
    fields["columns"] = {name: list(cells) for name, cells in table.items() if not _is_blank(cells)}
    return fields


def _is_blank(cells: Sequence[str]) -> bool:
    return cells.count(BLANK) == len(cells)


def _heads(cells: Sequence[str], words: Sequence[str]) -> list[int] | None:
    if _is_blank(cells):
        return None
    heads = list(map(_number, cells))
    if min(heads) < 0 or max(heads) > len(words):
        for head, cell, word in zip(heads, cells, words, strict=True):
            if head < 0:
                raise InputError(f"the head of '{word}' must be a word's number, not '{cell}'")
            if head > len(words):
                raise InputError(f"the head of '{word}' lies outside the sentence")
    return heads


@lru_cache(maxsize=1_024)
def _number(cell: str) -> int:
    """-1 if it is none."""
    return int(cell) if cell.isdecimal() and len(cell) <= 9 else -1


def _read_our_own(
    fields: dict[str, Any], table: dict[str, Sequence[str]], said: dict[str, str]
) -> None:
    """Move what `format_conllu` added out of the columns and comments, and into `fields`."""
    words, supertags, unlisted, misc = fields["words"], [], [], []
    for index, cell in enumerate(table["misc"]):
        pairs = [entry.partition("=") for entry in cell.split("|")]
        values = {key: value for key, _, value in pairs}
        if "Supertag" in values:
            supertags.append(parse_category(values["Supertag"]))
        if "Unlisted" in values:
            unlisted.append(index + 1)
        spelling = unquote(values.get("Spelling", ""))
        if _letters(spelling) == _letters(words[index]) != "":  # unless the form was corrected
            words[index] = spelling
        misc.append("|".join("".join(pair) for pair in pairs if pair[0] not in _OUR_MISC) or BLANK)
    table["misc"] = misc
    if list(table.get("pos", ())) == [tag.text for tag in supertags]:
        del table["pos"]
    if list(table.get("upos", ())) == list(map(_guessed_upos, supertags)):
        del table["upos"]
    if {*table.get("relation", ())} <= {"dep", "root"}:
        table.pop("relation", None)
    fields |= remarks(
        said.get("score"), said.get("fallback"), said.get("rank", 1), unlisted, len(words)
    )
    if fields["rank"] != 1:
        fields["id"] = fields["id"].removesuffix(f"-{fields['rank']}")
    fields["supertags"] = supertags if len(supertags) == len(words) else None
    fields["comments"] = [
        line for line in fields["comments"] if _key_and_value(line)[0] not in _OUR_COMMENTS
    ]
    if "derivation" in said:
        derivation = parse_skeleton(said["derivation"], words)
        # Where someone has corrected the columns since, they win.
        if derivation and derivation.columns() == (words, supertags, fields["heads"]):
            fields["derivation"] = derivation


def _letters(word: str) -> str:
    return word_key(word).replace(JOINER, "")


def format_conllu(analysis: Analysis) -> str:
    """The heads and relations are the derivation's; the other columns are the input's."""
    sentence = analysis.sentence
    words, supertags, heads = analysis.derivation.columns()
    forms, glued, fused = _surface(sentence)
    misc = _input_misc(sentence, glued)
    rows = []
    columns = map(sentence.column, ("lemma", "upos", "pos", "features", "deps"))
    for place, word, form, tag, head, given, lemma, upos, pos, features, deps in zip(
        itertools.count(1), words, forms, supertags, heads, misc, *columns
    ):
        notes = f"Supertag={tag.text}" if given == BLANK else f"{given}|Supertag={tag.text}"
        if place in analysis.unlisted:
            notes += "|Unlisted=Yes"
        if form != word:
            notes += f"|Spelling={quote(word, safe='').replace('~', '%7E')}"
        rows.append(
            f"{place}\t{form}\t{lemma}\t{_guessed_upos(tag) if upos == BLANK else upos}"
            f"\t{pos if 'pos' in sentence.columns else tag.text}\t{features}"
            f"\t{head}\t{'dep' if head else 'root'}\t{deps}\t{notes}"
        )
    derivation = {"derivation": format_skeleton(analysis.derivation)}
    return _sentence(analysis, rows, [*sentence.other_rows, *fused], derivation)


def format_ud(analysis: Analysis) -> str:
    """UD's heads, relations and UPOS; the other columns are the input's.

    Enhanced dependencies and their empty nodes would contradict the new heads, and are dropped.
    """
    sentence, tree = analysis.sentence, ud_tree(analysis)
    forms, glued, fused = _surface(sentence)
    # A treebank's tags are among what is being predicted; those of unparsed text are the user's.
    given = sentence.column("upos") if sentence.heads is None else [BLANK] * len(forms)
    upos = [own if own in UPOS else tag for own, tag in zip(given, tree.upos, strict=True)]
    lemmas, pos, features = map(sentence.column, ("lemma", "pos", "features"))
    columns = forms, lemmas, upos, pos, features, tree.heads, tree.relations
    rows = [
        "%d\t%s\t%s\t%s\t%s\t%s\t%d\t%s\t_\t%s" % cells  # noqa: UP031 (twice as fast)
        for cells in zip(itertools.count(1), *columns, _input_misc(sentence, glued))
    ]
    tokens = [(before, row) for before, row in sentence.other_rows if _MULTIWORD.match(row)]
    return _sentence(analysis, rows, tokens + fused, {})


def _surface(sentence: Sentence) -> tuple[list[str], list[int], list[tuple[int, str]]]:
    """As `surface_forms`, with a line for each token that the tokenizer split into words."""
    forms, glued = surface_forms(sentence)
    rows = []
    for start, end, token in fused_tokens(sentence.words):
        misc = BLANK
        if end - 1 in glued:
            misc = _NO_SPACE
            glued.remove(end - 1)
        rows.append((start, "\t".join([f"{start + 1}-{end}", token, *[BLANK] * 7, misc])))
    return forms, glued, rows


def _sentence(
    analysis: Analysis, rows: list[str], others: Sequence[tuple[int, str]], ours: dict[str, str]
) -> str:
    for words_before, row in reversed(others):
        rows.insert(words_before, row)
    lines = [*_comments(analysis, rows, ours), *rows]
    return unicodedata.normalize("NFC", "\n".join(lines)) + "\n\n"


def _guessed_upos(supertag: Category) -> str:
    """UD's validator refuses a blank; `X` is its tag for a word that cannot be given another."""
    return "PUNCT" if supertag.is_punctuation else "CCONJ" if supertag is CONJ else "X"


def _input_misc(sentence: Sentence, glued: Sequence[int]) -> list[str]:
    """The MISC column, which also takes the columns that CoNLL-U lacks."""
    added = [(index, _NO_SPACE) for index in glued]
    for name, values in sentence.columns.items():
        if name not in _STANDARD:
            cells = (" ".join(value.split()).replace("|", "\\p") for value in values)
            added += [(i, f"{name}={cell}") for i, cell in enumerate(cells) if cell != BLANK]
    misc = list(sentence.column("misc"))
    for index, entry in added:
        misc[index] = entry if misc[index] == BLANK else f"{misc[index]}|{entry}"
    return misc


def _text(rows: Sequence[str]) -> str:
    """The sentence that the rows spell, with a multiword token in place of its words."""
    parts = []
    covered = 0
    for row in rows:
        index, form, _ = row.split("\t", 2)
        if "-" in index:
            covered = int(index.partition("-")[2])
        elif "." in index or int(index) <= covered:
            continue
        parts.append(form if _NO_SPACE in row.rpartition("\t")[2] else f"{form} ")
    return "".join(parts).rstrip()


def _comments(analysis: Analysis, rows: Sequence[str], added: dict[str, str]) -> list[str]:
    sentence = analysis.sentence
    name = escape_name(analysis.id, _UNSAFE_IN_NAME)
    if not unicodedata.is_normalized("NFC", name):  # composing it could make two names one
        name = quote(analysis.id)
    # A sent_id must be unique, so each later analysis of a sentence gets a suffix.
    ours = {"sent_id": name if analysis.rank == 1 else f"{name}-{analysis.rank}"}
    ours["text"] = sentence.text if sentence.comments and sentence.text else _text(rows)
    if analysis.rank != 1:
        ours["rank"] = str(analysis.rank)
    if analysis.score is not None:
        ours["score"] = f"{analysis.score:.4f}"
    if analysis.fallback:
        ours["fallback"] = analysis.fallback
    ours |= added
    lines = []
    for line in sentence.comments if analysis.rank == 1 else ():
        key = _key_and_value(line)[0]
        if key in _OUR_COMMENTS:  # it would be read back as ours
            lines.append(line.replace(key, f"input_{key}", 1))
        else:
            lines.append(f"# {key} = {ours.pop(key)}" if key in ours else line)
    return lines + [f"# {key} = {value}" for key, value in ours.items()]
