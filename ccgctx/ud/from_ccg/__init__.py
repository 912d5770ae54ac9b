"""From any derivation to a UD tree, by rules that read the shapes of categories.

The derivation's own dependencies come first (`_arcs`). Function words then give way to their
complements (`_demotion`), and the words and arcs get their names (`_names`). These steps visit
every word of every parse, so they are compiled. What a category or a spelling says by itself is
worked out once, in Python (`shapes`, `functions`, `tags`).
"""

from ccgctx.text.analysis import Analysis
from ccgctx.text.ud_tree import UDTree
from ccgctx.ud.from_ccg._arcs import read_arcs
from ccgctx.ud.from_ccg._conventions import (
    attach_punctuation,
    flatten_lists,
    flatten_names,
    free_auxiliaries,
)
from ccgctx.ud.from_ccg._demotion import demote_function_words
from ccgctx.ud.from_ccg._names import choose_tags, take_apart
from ccgctx.ud.from_ccg.labels import given_tags
from ccgctx.ud.from_ccg.shapes import is_converted


def ud_tree(analysis: Analysis) -> UDTree:
    """UD's heads, relations and UPOS: the parser's if it learned them, or else by rule."""
    return analysis.ud or by_rules(analysis)


def by_rules(analysis: Analysis) -> UDTree:
    derivation = analysis.derivation
    words = read_arcs(derivation, given_tags(analysis), analysis.meanings is not None)
    demote_function_words(words)
    flatten_lists(words)
    choose_tags(words)
    # Marks and names stand wherever they fit, unless a UD treebank's builders chose their places.
    if analysis.score is not None or not all(map(is_converted, derivation.supertags())):
        free_auxiliaries(words)
        flatten_names(words)
        attach_punctuation(words)
    return UDTree(*take_apart(words))
