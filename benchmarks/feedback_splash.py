"""Train the feedback parser on all of SPLASH's training file, and score its corrections.

    pip install sqlglot
    python benchmarks/feedback_splash.py splash-train.jsonl splash-test.jsonl [--shuffled]

SPLASH's wrong and gold queries are written in different styles, so both are normalised first:
lower case, one kind of quote, no `ASC`, and tables called T1, T2... in the order of their `FROM`.
A correction is right if it then equals the gold query, but for the order of the joined tables
and of their join conditions. A query that sqlglot cannot read is compared by its tokens.
"""

import argparse
import json
import re
import time
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

import numpy as np
import sqlglot
import torch
from sqlglot import exp

from ccgctx import feedback
from ccgctx.feedback.experiment.runs import shuffle_feedback
from ccgctx.feedback.training import Start

# Every test database is new, so the parser must learn to copy names rather than to know them.
SETTINGS = feedback.Settings(
    seed_epochs=9,
    said_size=64,
    most_symbols=80,
    word_dropout=600.0,
    feedback_dropout=0.25,
    weight_decay=0.3,
    learning_rate=0.008,
    simulated_rows=0,
    look_ahead=0.0,
    tagging=0.0,
    revision_weight=0.0,
    well_formed=False,
    max_form_tokens=150,
    beam_width=6,
)
SMALL_EDIT = 8
_STRING = re.compile(r"""("[^"]*"|'[^']*')""")


def _outside_strings(text, change):
    parts = _STRING.split(text)
    return "".join(part if odd % 2 else change(part) for odd, part in enumerate(parts))


def _tables(select):
    sources = [select.args.get("from_"), *select.args.get("joins", [])]
    return [source.this for source in sources if source]


@cache
def _read(sql):
    """The tree of a query in lower case, or None."""
    sql = _outside_strings(sql.lower(), lambda part: re.sub(r"([<>!]) =", r"\1=", part))
    try:
        # In MySQL, as in Spider, double quotes make a string.
        return sqlglot.parse_one(sql.rstrip("; "), read="mysql")
    except sqlglot.errors.SqlglotError:
        return None


def normalise(sql, table_order=None):
    """With `table_order`, a list of names, joined tables come in that order, and others last."""
    if (tree := _read(sql)) is None:
        return " ".join(feedback.tokenize(sql.lower()))
    tree = tree.copy()
    for ordered in tree.find_all(exp.Ordered):
        ordered.set("desc", ordered.args.get("desc") or None)
    for select in reversed(list(tree.find_all(exp.Select))):
        tables = _tables(select)
        if tables and all(isinstance(table, exp.Table) for table in tables):
            _rename(select, tables, table_order)
    return tree.sql(dialect="mysql")


def _rename(select, tables, order):
    if order is not None:
        tables = sorted(tables, key=lambda t: [*order, t.name].index(t.name))
    aliases = {table.alias_or_name: f"T{number}" for number, table in enumerate(tables, 1)}
    for column in select.find_all(exp.Column):
        if column.parent_select is select and column.table in aliases:
            column.set("table", exp.to_identifier(aliases[column.table]) if tables[1:] else None)
    # Each condition goes to the join of the last table that it names.
    conditions = [[] for _ in tables]
    for join in select.args.get("joins", []):
        on = join.args.get("on")
        for condition in on.flatten() if isinstance(on, exp.And) else [on] if on else []:
            if isinstance(condition, exp.EQ):
                left, right = sorted((condition.this, condition.expression), key=exp.Expression.sql)
                condition = exp.EQ(this=left, expression=right)
            named = [int(n) for n in re.findall(r"\bT(\d+)\.", condition.sql())]
            conditions[min(max([2, *named]), len(tables)) - 1].append(condition)
    first, *others = (exp.Table(this=table.this) for table in tables)
    select.set("from_", exp.From(this=first))
    joins = [
        exp.Join(this=table, on=exp.and_(*sorted(on, key=exp.Expression.sql)) if on else None)
        for table, on in zip(others, conditions[1:], strict=True)
    ]
    select.set("joins", joins)


def table_names(sql):
    tree = _read(sql)
    return [table.name for table in tree.find_all(exp.Table, bfs=False)] if tree else []


def spell(sql):
    """Names as words, which can be copied from a correction: `T1.first_name` is `T1 first name`."""
    return _outside_strings(
        sql, lambda part: re.sub(r"(?<=T\d)\.|(?<=[a-z\d])_(?=[a-z\d])", " ", part)
    )


def unspell(form):
    """Undoes `spell`, and gives the tables back their aliases."""

    def join(part):
        part = re.sub(
            r"\b([a-z][a-z\d]*)((?: [a-z\d]+)+)\b", lambda m: m[0].replace(" ", "_"), part
        )
        return re.sub(r"\b(T\d) ", r"\1.", part)

    return _outside_strings(form, join)


def canonical(form):
    """What two queries must share to count as the same."""
    sql = unspell(form)
    if (tree := _read(sql)) is None:
        return feedback.tokenize(form)
    tree = tree.copy()
    for select in tree.find_all(exp.Select):
        for number, table in enumerate(_tables(select), 1):
            table.set("alias", exp.TableAlias(this=exp.to_identifier(f"t{number}")))
    return feedback.tokenize(normalise(tree.sql(dialect="mysql"), sorted(table_names(sql))))


def read(path):
    rows = []
    for row in map(json.loads, Path(path).read_text("utf-8").splitlines()):
        predicted = normalise(row["predicted"])
        # The gold query joins its tables in the wrong one's order, so that the edit is small.
        old, new = table_names(row["predicted"]), table_names(row["parse"])
        spare = (name for name in new if name not in old)
        gold = normalise(row["parse"], [name if name in new else next(spare, "") for name in old])
        request, said = (row[key].lower().replace("_", " ") for key in ("utterance", "feedback"))
        rows.append(feedback.Example(request, (), spell(gold), spell(predicted), said))
    return rows


def edit_size(row):
    """How many tokens differ between the wrong query and the gold one."""
    forms = map(feedback.tokenize, (row.predicted, row.parse))
    spans = SequenceMatcher(None, *forms, autojunk=False).get_opcodes()
    return sum(max(b - a, d - c) for kind, a, b, c, d in spans if kind != "equal")


def corrected(model, rows):
    """The percentage of all the rows whose revision is the gold query."""
    revised = model.revise(rows)
    pairs = zip(revised, rows, strict=True)
    return 100 * np.mean([canonical(form) == canonical(row.parse) for form, row in pairs])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train")
    parser.add_argument("test")
    parser.add_argument("--shuffled", action="store_true", help="Deal all feedback to other rows.")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    rng = np.random.default_rng(0)
    train, test = read(arguments.train), read(arguments.test)
    if arguments.shuffled:
        train, test = shuffle_feedback(train, rng), shuffle_feedback(test, rng)
    began = time.process_time()
    # Only the feedback parser is scored, so no task parser is trained.
    # The small edits are the ones that can be learned without a schema, so they count double.
    small = [row for row in train if edit_size(row) <= SMALL_EDIT]
    editor = Start((*train, *small), SETTINGS).second_parser(None, reads_feedback=True)
    model = feedback.Model("full", editor, editor)
    print(f"trained on {len(train):,} rows in {time.process_time() - began:.0f} CPU seconds")
    print(f"corrected {corrected(model, test):.1f}% of {len(test):,} rows")
    if not arguments.shuffled:
        print(f"{corrected(model, shuffle_feedback(test, rng)):.1f}% if their feedback is shuffled")


if __name__ == "__main__":
    main()
