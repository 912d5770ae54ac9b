"""One self-contained page, without scripts, that draws each derivation and its dependencies."""

from ccgctx.grammar.drawing.html import STYLE, Link, draw_section
from ccgctx.semantics.dependencies import dependencies
from ccgctx.text.analysis import Analysis

OPENING = f"""<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>CCG derivations</title>
{STYLE}
<style>
body {{ margin: 1em 2em; }}
aside {{ font: 13px system-ui, sans-serif; opacity: .75; }}
.ccg {{ content-visibility: auto; contain-intrinsic-size: auto 400px; }}
</style>
</head>
<body>
<aside>Above the words, arrows lead from heads to their dependents. Below, they lead from each word
to the arguments in its numbered slots; dashed ones are long-range.</aside>
"""
CLOSING = "</body>\n</html>\n"


def format_html(analysis: Analysis) -> str:
    links = [
        Link(each.functor, each.argument, each.slot, each.long_range)
        for each in dependencies(analysis)
    ]
    return draw_section(analysis.marked(), analysis.caption, bool(analysis.fallback), links)
