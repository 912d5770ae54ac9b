"""The Parallel Meaning Bank's layer files: a word a line, under a comment that names the layers."""

import itertools
from collections.abc import Iterator, Sequence

from ccgctx._util.errors import InputError
from ccgctx._util.files import Lines
from ccgctx.grammar.category import Category, parse_category
from ccgctx.text.sentence import Sentence

# The names that the same layers have in the bank's Prolog.
_COLUMN_NAMES = {"sym": "lemma", "sns": "wordnet", "rol": "verbnet"}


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
    rows: list[list[str]] = []
    supertags: list[Category] = []
    name = text = ""
    count = first_line = 0
    for line in itertools.chain(lines, [""]):
        line = line.strip()
        if names := layer_names(line):
            layers = [_COLUMN_NAMES.get(each, each) for each in names]
        elif line.startswith("# newdoc id ="):
            name = line.partition("=")[2].strip()
        elif line.startswith("# raw sent ="):
            text = line.partition("=")[2].strip()
        elif line.startswith("# ") or (line.startswith("#") and "\t" not in line):
            continue
        elif line:
            cells = [cell.strip() for cell in line.split("\t")]
            if "cat" not in layers:
                raise InputError("no comment above names the layers, as in '# tok:gold cat:gold'")
            if len(cells) != len(layers) or not all(cells):
                filled = sum(map(bool, cells))
                raise InputError(f"expected {len(layers)} columns between tabs, not {filled}")
            first_line = first_line or lines.number
            rows.append(cells)
            supertags.append(parse_category(cells[layers.index("cat")]))
        elif rows:
            count += 1
            columns: dict[str, Sequence[str]] = {
                layer: [row[layers.index(layer)] for row in rows] for layer in layers
            }
            del columns["cat"]
            yield Sentence(
                columns.pop("tok"),
                supertags,
                id=name or str(count),
                text=text,
                columns=columns,
                path=lines.name,
                line=first_line,
            )
            rows, supertags, name, text, first_line = [], [], "", "", 0
