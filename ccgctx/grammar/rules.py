"""Rule sets: which combinators and unary rules a grammar has."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ccgctx._util.errors import InputError
from ccgctx._util.files import StrPath, read_lines
from ccgctx.grammar.category import FORWARD, Category, parse_category, unifies
from ccgctx.grammar.combinators import (
    COORDINATION,
    LEFT_PUNCTUATION,
    MERGE,
    RIGHT_PUNCTUATION,
    Rule,
    functor_rules,
)


def _line(rule: Rule) -> str:
    """How a rule file asks for application or composition, as in `forward-composition-2`."""
    direction = "forward" if rule.direction == FORWARD else "backward"
    crossed = "crossed-" if rule.is_crossed else ""
    degree = f"-{rule.degree}" if rule.degree > 1 else ""
    return f"{direction}-{crossed}{rule.combinator.name.lower()}{degree}"


COMBINATORS = {_line(rule): rule for rule in functor_rules(max_degree=2)}
_BINARY_LINES: dict[str, tuple[Rule, ...]] = {
    **{line: (rule,) for line, rule in COMBINATORS.items()},
    "punctuation": (RIGHT_PUNCTUATION, LEFT_PUNCTUATION),
    "merge": (MERGE,),
    "coordination": (COORDINATION,),
}
_PASS_FEATURES, _UNIFY_UNARY = "pass-features", "unify-unary"
_LINES = (*_BINARY_LINES, _PASS_FEATURES, _UNIFY_UNARY)
_BUNDLED = Path(__file__).parent / "rule_sets"


@dataclass(frozen=True)
class RuleSet:
    """The rules of a grammar, and how they treat features."""

    binary: tuple[Rule, ...]
    unary: tuple[tuple[Category, Category], ...]
    """Pairs of a child and its parent."""
    pass_features: bool
    unify_unary: bool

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
                elif rule in _LINES:
                    names.add(rule)
                elif rule:
                    known = ", ".join(_LINES)
                    raise InputError(f"'{rule}' is neither CHILD -> PARENT nor one of: {known}")
            except InputError as error:
                raise InputError(error.reason, path, number) from error
        binary = [rule for name, rules in _BINARY_LINES.items() if name in names for rule in rules]
        return cls(tuple(binary), tuple(unary), _PASS_FEATURES in names, _UNIFY_UNARY in names)

    def lines(self) -> list[str]:
        """A rule file that gives this set."""
        names = [name for name, rules in _BINARY_LINES.items() if rules[0] in self.binary]
        if self.pass_features:
            names.append(_PASS_FEATURES)
        if self.unify_unary:
            names.append(_UNIFY_UNARY)
        return sorted(names) + [f"{child} -> {parent}" for child, parent in self.unary]

    def unary_parents(self, child: Category) -> Iterator[Category]:
        for pattern, parent in self.unary:
            matches = unifies(pattern, child) if self.unify_unary else pattern is child
            if matches and parent is not child:
                yield parent

    def binary_steps(self, left: Category, right: Category) -> Iterator[tuple[Rule, Category]]:
        """Each rule that joins the two, with the parent that it gives."""
        for rule in self.binary:
            if parent := rule.combine(left, right, pass_features=self.pass_features):
                yield rule, parent

    def licenses(self, parent: Category, *children: Category) -> bool:
        """Whether some rule builds `parent`, up to features, from one or two children."""
        if len(children) == 1:
            return any(unifies(parent, built) for built in self.unary_parents(*children))
        return any(unifies(parent, built) for _, built in self.binary_steps(*children))
