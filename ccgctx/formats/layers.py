"""The Parallel Meaning Bank's layer files: a word a line, under a comment that names the layers."""

import itertools
from collections.abc import Iterator

from ccgctx._util.errors import InputError
from ccgctx._util.files import Lines
from ccgctx.grammar.category import Category, parse_category
from ccgctx.text.sentence import Sentence


def layer_names(line: str) -> list[str]:
    """The names in a comment like `# tok:gold  cat:gold`; none if the line is anything else."""
    cells = line[1:].split()
    if line.startswith("# ") and all(":" in cell for cell in cells):
        names = [cell.partition(":")[0] for cell in cells]
        if "tok" in names:
            return names
    return []


def parse_layers(lines: Lines) -> Iterator[Sentence]:
    layers: list[str] = []
    words: list[str] = []
    supertags: list[Category] = []
    name = ""
    count = first_line = 0
    for line in itertools.chain(lines, [""]):
        line = line.strip()
        if names := layer_names(line):
            layers = names
        elif line.startswith("# newdoc id ="):
            name = line.partition("=")[2].strip()
        elif line.startswith("# ") or (line.startswith("#") and "\t" not in line):
            continue
        elif line:
            cells = line.split("\t")
            if "cat" not in layers:
                raise InputError("no comment above names the layers, as in '# tok:gold cat:gold'")
            if len(cells) != len(layers):
                raise InputError(f"expected {len(layers)} columns between tabs, not {len(cells)}")
            first_line = first_line or lines.number
            words.append(cells[layers.index("tok")].strip())
            supertags.append(parse_category(cells[layers.index("cat")]))
        elif words:
            count += 1
            yield Sentence(
                words, supertags, id=name or str(count), path=lines.name, line=first_line
            )
            words, supertags, name, first_line = [], [], "", 0
