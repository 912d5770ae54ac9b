"""The UPOS tags that people's own part-of-speech labels stand for."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ccgctx.grammar.category import NP
from ccgctx.grammar.derivation import Derivation
from ccgctx.text.analysis import Analysis
from ccgctx.text.ud_tree import UPOS, Hints
from ccgctx.ud.from_ccg.shapes import is_converted

# `part` is left out, since it may be a particle or a participle; `PART` is UD's tag.
_NAMES = {
    "ADJ": "adj adjective jj jjr jjs ord ordinal",
    "ADP": "adp adposition prep preposition postp postposition case",
    "ADV": "adv adverb deg degree intensifier neg negation rb rbr rbs wrb",
    "AUX": "aux auxiliary cop copula modal md",
    "CCONJ": "cconj coord coordinator cc",
    "DET": "det determiner art article dem demonstrative predet quant quantifier dt pdt",
    "INTJ": "intj interj interjection uh",
    "NOUN": "n noun nn nns",
    "NUM": "num numeral number card cardinal year cd",
    "PART": "particle prt ptcl",
    "PRON": "pron pro pronoun clitic prp wp",
    "PROPN": "propn pn proper name nnp nnps",
    "PUNCT": "punct punc punctuation",
    "SCONJ": "sconj sub subord subordinator comp complementizer complementiser",
    "SYM": "sym symbol",
    "VERB": "v verb vt vi vd vtr vintr vcomp participle ptcp",
}
_TAGS = {name: tag for tag, names in _NAMES.items() for name in names.split()}


@lru_cache(maxsize=4_096)
def upos_of(label: str) -> str:
    """Empty if the label says nothing sure. Of `prep+det` or `adj-pre`, the first part counts."""
    if label in UPOS:
        return label
    parts = [_TAGS.get(part, "") for part in re.findall("[a-z]+", label.lower())]
    return "AUX" if "AUX" in parts else next(filter(None, parts), "")


def given_tags(analysis: Analysis) -> Sequence[str]:
    """From the dictionary or, for a treebank's derivation, from the treebank.

    Tags that came with a parser's input are no part of its answer.
    """
    columns = analysis.sentence.columns
    labels: Sequence[str] = (
        [word.pos for word in analysis.meanings.words] if analysis.meanings else []
    )
    if not any(labels) and analysis.score is None:
        labels = columns.get("upos") or columns.get("pos", ())
    tags = list(map(upos_of, labels)) or [""] * len(analysis.sentence.words)
    leaves = analysis.derivation.leaves()
    hints = _pronouns(leaves) if analysis.hints is None else analysis.hints
    return [
        tag or hints.get((leaf.word.lower(), leaf.category), "")
        for tag, leaf in zip(tags, leaves, strict=True)
    ]


def _pronouns(leaves: Sequence[Derivation]) -> Hints:
    """Treebanks that have `N` give it to names too, so an `NP` there is a pronoun."""
    if all(is_converted(leaf.category) for leaf in leaves):
        return {}
    lower = [leaves[0], *(leaf for leaf in leaves if leaf.word.islower())]
    return {
        (leaf.word.lower(), leaf.category): "PRON" for leaf in lower if leaf.category.bare is NP
    }
