"""Rule sets: which combinators and unary rules a grammar has."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ccgctx._util.errors import InputError
from ccgctx._util.files import StrPath, read_lines
from ccgctx.grammar.category import (
    BACKWARD,
    CONJ,
    FORWARD,
    Category,
    Functor,
    parse_category,
    unifies,
)
from ccgctx.grammar.combinators import compose, is_crossed

COMBINATORS = {
    f"{direction}-{kind}": (slash, degree, crossed)
    for direction, slash in (("forward", FORWARD), ("backward", BACKWARD))
    for kind, degree, crossed in (
        ("application", 0, False),
        ("composition", 1, False),
        ("crossed-composition", 1, True),
        ("composition-2", 2, False),
        ("crossed-composition-2", 2, True),
    )
}
_OTHER_NAMES = ("punctuation", "merge", "coordination", "pass-features", "unify-unary")
_BUNDLED = Path(__file__).parent / "rule_sets"


@dataclass(frozen=True)
class RuleSet:
    """Named binary rules and switches, and unary rules as (child, parent) pairs."""

    names: frozenset[str]
    unary: tuple[tuple[Category, Category], ...]

    @classmethod
    def load(cls, name_or_path: StrPath, encoding: str = "utf-8") -> RuleSet:
        """A bundled set by name, or a file."""
        bundled = {path.stem: path for path in _BUNDLED.glob("*.rules")}
        path = bundled.get(str(name_or_path), Path(name_or_path))
        if not path.is_file():
            raise InputError(f"neither a file nor a rule set ({', '.join(sorted(bundled))})", path)
        lines = read_lines(path, "utf-8" if path.parent == _BUNDLED else encoding)
        rules = cls.from_lines((line for _, line in lines), path)
        if not rules.lines():
            raise InputError("this file has no rules", path)
        return rules

    @classmethod
    def from_lines(cls, lines: Iterable[str], path: StrPath | None = None) -> RuleSet:
        """Each line is a rule's name, `CHILD -> PARENT`, or a comment after `#`."""
        names: set[str] = set()
        unary: dict[tuple[Category, Category], None] = {}
        for number, line in enumerate(lines, 1):
            rule = line.partition("#")[0].strip()
            child, arrow, parent = rule.partition("->")
            try:
                if arrow:
                    unary[parse_category(child), parse_category(parent)] = None
                elif rule in COMBINATORS or rule in _OTHER_NAMES:
                    names.add(rule)
                elif rule:
                    known = ", ".join([*COMBINATORS, *_OTHER_NAMES])
                    raise InputError(f"'{rule}' is neither CHILD -> PARENT nor one of: {known}")
            except InputError as error:
                raise InputError(error.reason, path, number) from error
        return cls(frozenset(names), tuple(unary))

    def lines(self) -> list[str]:
        return sorted(self.names) + [f"{child} -> {parent}" for child, parent in self.unary]

    def unary_parents(self, child: Category) -> Iterator[Category]:
        unify = "unify-unary" in self.names
        for pattern, parent in self.unary:
            if parent is not child and (pattern is child or (unify and unifies(pattern, child))):
                yield parent

    def binary_steps(self, left: Category, right: Category) -> Iterator[tuple[str, Category]]:
        """Each rule that joins the two, with the parent that it gives."""
        if "punctuation" in self.names:
            if right.is_punctuation:
                yield "punctuation", left
            if left.is_punctuation:
                yield "punctuation", right
        if "merge" in self.names and left is right:
            yield "merge", left
        if "coordination" in self.names and left is CONJ:
            yield "coordination", Functor(right, BACKWARD, right)
        pass_features = "pass-features" in self.names
        for name in self.names & COMBINATORS.keys():
            slash, degree, crossed = COMBINATORS[name]
            functor, other = (left, right) if slash == FORWARD else (right, left)
            parent = compose(functor, slash, other, degree, pass_features=pass_features)
            if parent is not None and is_crossed(slash, other, degree) == crossed:
                yield name, parent

    def licenses(self, parent: Category, *children: Category) -> bool:
        """Whether some rule builds `parent`, up to features, from one or two children."""
        if len(children) == 1:
            return any(unifies(parent, built) for built in self.unary_parents(*children))
        return any(unifies(parent, built) for _, built in self.binary_steps(*children))
