"""Predicate-argument dependencies, one a line."""

from ccgctx.formats.header import format_header
from ccgctx.grammar.dictionary import without_spaces
from ccgctx.semantics.dependencies import dependencies
from ccgctx.text.analysis import Analysis


def format_dependencies(analysis: Analysis) -> str:
    words = [word if word.isalnum() else without_spaces(word) for word in analysis.sentence.words]
    rows = [
        f"{functor}\t{words[functor - 1]}\t{category.text}\t{slot}\t"
        f"{argument}\t{words[argument - 1]}\t{'long-range' if long_range else 'local'}\n"
        for functor, category, slot, argument, long_range in dependencies(analysis)
    ]
    return f"# {format_header(analysis)}\n# {' '.join(words)}\n{''.join(rows)}\n"
