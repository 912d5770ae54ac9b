"""One self-contained page, without scripts, that draws each derivation and its dependencies."""

from ccgctx.grammar.drawing.html import STYLE, draw_section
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
.ccg {{ content-visibility: auto; contain-intrinsic-size: auto 400px; }}
</style>
</head>
<body>
"""
CLOSING = "</body>\n</html>\n"


def format_html(analysis: Analysis) -> str:
    return draw_section(analysis.marked(), analysis.caption, bool(analysis.fallback))
