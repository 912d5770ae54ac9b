"""Converts a treebank sentence by sentence, and accounts for those that it leaves out."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ccgctx._util.limits import MAX_SENTENCE_TOKENS
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.rules import RuleSet
from ccgctx.text.analysis import Analysis
from ccgctx.text.sentence import BLANK, Sentence
from ccgctx.ud._word import Word
from ccgctx.ud.categories import derive
from ccgctx.ud.function_words import promote_function_words
from ccgctx.ud.tree import UnconvertibleError, link, make_projective


class LeftOut(NamedTuple):
    id: str
    line: int | None
    reason: str


@dataclass
class Conversion:
    analyses: list[Analysis] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    lifted: int = 0
    """How many of the converted sentences had a word moved, for crossing arcs or deep nesting."""

    def summary(self) -> str:
        """How many sentences were converted, then a line for each reason to leave some out."""
        total = len(self.analyses) + len(self.left_out)
        lines = [f"Converted {len(self.analyses):,} of {total:,} sentences"]
        if self.lifted:
            lines[0] += f", {self.lifted:,} of them after lifting a word"
        first_lines = {sentence.reason: sentence.line for sentence in reversed(self.left_out)}
        for reason, count in Counter(sentence.reason for sentence in self.left_out).most_common():
            lines.append(f"Left out {count:,} (first at line {first_lines[reason]}): {reason}")
        return ".\n".join(lines) + "."


def convert(sentences: Iterable[Sentence]) -> Conversion:
    """Derive each sentence under the default rules, from its heads, relations and UPOS tags."""
    rules = RuleSet.load("default")
    conversion = Conversion()
    for sentence in sentences:
        try:
            derivation, lifted = _convert_sentence(sentence, rules)
        except UnconvertibleError as error:
            conversion.left_out.append(LeftOut(sentence.id, sentence.line, str(error)))
        else:
            conversion.analyses.append(Analysis(derivation, sentence, rank=sentence.rank))
            conversion.lifted += lifted
    return conversion


def _convert_sentence(sentence: Sentence, rules: RuleSet) -> tuple[Derivation, bool]:
    if len(sentence.words) > MAX_SENTENCE_TOKENS:
        raise UnconvertibleError(f"over {MAX_SENTENCE_TOKENS} words")
    if sentence.heads is None:
        raise UnconvertibleError("no heads")
    tags, relations = sentence.column("upos"), sentence.column("relation")
    if {*tags} == {BLANK} and {*relations} <= {BLANK, "dep", "root"}:
        raise UnconvertibleError("no relations or UPOS tags")
    columns = zip(sentence.words, tags, relations, strict=True)
    words = [
        Word(position, form, upos, relation.partition(":")[0])
        for position, (form, upos, relation) in enumerate(columns, 1)
    ]
    root = link(words, sentence.heads)
    lifted = make_projective(words)
    derivation, unnested = derive(promote_function_words(root), rules)
    if not all(
        rules.licenses(node.category, *(child.category for child in node.children))
        for node in derivation.nodes()
        if node.children
    ):
        raise UnconvertibleError("the default rules cannot derive it")
    if derivation.heads() != [word.head.position if word.head else 0 for word in words]:
        raise UnconvertibleError("the head rule would give other heads")
    return derivation, lifted or unnested
