"""Whether the tables derive a string of supertags, whatever the weights."""

from collections import defaultdict

from ccgctx.grammar.category import S


def derives_a_sentence(tables, supertags):
    """Plain CKY over the tables."""
    parents = defaultdict(set)
    for parent, left, right in tables.productions[: tables.first_terminal].tolist():
        parents[left, right].add(parent)
    cells = {}
    for length in range(1, len(supertags) + 1):
        for start in range(len(supertags) - length + 1):
            end = start + length
            cell = {tables.number[supertags[start]]} if length == 1 else set()
            for middle in range(start + 1, end):
                for left in cells[start, middle]:
                    cell.update(*(parents.get((left, right), ()) for right in cells[middle, end]))
            for _ in range(tables.longest_unary_chain):
                cell.update(*[parents.get((child, -1), ()) for child in cell])
            cells[start, end] = cell
    roots = cells[0, len(supertags)]
    return any(tables.categories[root].bare is S for root in roots)
