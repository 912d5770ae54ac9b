"""From any derivation to a UD tree, by rules that read the shapes of categories.

The derivation's own dependencies come first (`arcs`). Function words then give way to their
complements (`demotion`), and the words and arcs get their names (`tags`, `relations`).
"""

from ccgctx.text.analysis import Analysis
from ccgctx.text.ud_tree import UDTree
from ccgctx.ud.from_ccg.arcs import read_arcs
from ccgctx.ud.from_ccg.conventions import (
    attach_punctuation,
    flatten_lists,
    flatten_names,
    free_auxiliaries,
)
from ccgctx.ud.from_ccg.demotion import demote_function_words
from ccgctx.ud.from_ccg.labels import given_tags
from ccgctx.ud.from_ccg.relations import relation
from ccgctx.ud.from_ccg.shapes import is_converted
from ccgctx.ud.from_ccg.tags import choose_tag


def ud_tree(analysis: Analysis) -> UDTree:
    """UD's heads, relations and UPOS: the parser's if it learned them, or else by rule."""
    return analysis.ud or by_rules(analysis)


def by_rules(analysis: Analysis) -> UDTree:
    tokens = read_arcs(analysis.derivation, given_tags(analysis), analysis.meanings is not None)
    demote_function_words(tokens)
    flatten_lists(tokens)
    for token in tokens:
        token.upos = token.upos or choose_tag(token, tokens)
    # Marks and names stand wherever they fit, unless a UD treebank's builders chose their places.
    if analysis.score is not None or not all(is_converted(token.supertag) for token in tokens):
        free_auxiliaries(tokens)
        flatten_names(tokens)
        attach_punctuation(tokens)
    return UDTree(
        [token.head.position if token.head else 0 for token in tokens],
        [relation(token) for token in tokens],
        [token.upos for token in tokens],
    )
