"""Rule sets: which combinators and unary rules a grammar has."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ccgctx._util.errors import InputError
from ccgctx._util.files import StrPath, is_standard, read_lines
from ccgctx.grammar.category import (
    FORWARD,
    Atom,
    Category,
    Functor,
    parse_category,
    parse_unary_rule,
    unifies,
    without_idle_variables,
)
from ccgctx.grammar.combinators import (
    COORDINATION,
    LEFT_PUNCTUATION,
    MERGE,
    RIGHT_PUNCTUATION,
    Combinator,
    Rule,
    functor_rules,
)
from ccgctx.grammar.heads import explain_unary
from ccgctx.grammar.meanings import UnaryMeaning
from ccgctx.grammar.unification import apply_pattern, merged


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
_NUMERAL = parse_category("N[num]")  # CCGbank makes a plain NP of it
_SEMANTICS = re.compile(r"(?:\s\{|\{(?=\\))([^{}]*)\}$")
_BUNDLED = Path(__file__).parent / "rule_sets"


@dataclass(frozen=True)
class RuleSet:
    """The rules of a grammar, and how they treat features."""

    binary: tuple[Rule, ...]
    unary: tuple[tuple[Category, Category], ...]
    """Pairs of a child and its parent."""
    pass_features: bool
    unify_unary: bool
    semantics: tuple[UnaryMeaning, ...] = ()
    """Of the unary rules that have their own."""
    places: Mapping[str, tuple[StrPath | None, int]] = field(default_factory=dict, compare=False)
    """The file and line where each of those terms first stands, for messages."""

    @classmethod
    def load(cls, name_or_path: StrPath, encoding: str = "utf-8") -> RuleSet:
        """A bundled set by name, or a file."""
        bundled = {path.stem: path for path in _BUNDLED.glob("*.rules")}
        path = bundled.get(str(name_or_path), Path(name_or_path))
        if not (is_standard(name_or_path) or path.exists()):
            raise InputError(f"neither a file nor a rule set ({', '.join(sorted(bundled))})", path)
        lines = read_lines(path) if path.parent == _BUNDLED else read_lines(name_or_path, encoding)
        rules = cls.from_lines((line for _, line in lines), path)
        if not rules.lines():
            raise InputError("this file has no rules", path)
        return rules

    @classmethod
    def from_lines(cls, lines: Iterable[str], path: StrPath | None = None) -> RuleSet:
        """Each line is a rule's name, `CHILD -> PARENT {any semantics}`, or a comment after `#`."""
        names: set[str] = set()
        unary: dict[tuple[Category, Category], str] = {}
        places: dict[str, tuple[StrPath | None, int]] = {}
        for number, line in enumerate(lines, 1):
            rule = line.partition("#")[0].strip()
            child, arrow, parent = rule.partition("->")
            try:
                if arrow:
                    given = _SEMANTICS.search(parent)
                    pair = parse_unary_rule(child, parent[: given.start()] if given else parent)
                    unary[pair] = unary.get(pair) or (" ".join(given[1].split()) if given else "")
                    places.setdefault(unary[pair], (path, number))
                elif rule in _LINES:
                    names.add(rule)
                elif rule:
                    known = ", ".join(_LINES)
                    raise InputError(f"'{rule}' is neither CHILD -> PARENT nor one of: {known}")
            except InputError as error:
                raise InputError(error.reason, path, number) from error
        binary = [rule for name, rules in _BINARY_LINES.items() if name in names for rule in rules]
        semantics = tuple(UnaryMeaning(*pair, term) for pair, term in unary.items() if term)
        passes, unifying = _PASS_FEATURES in names, _UNIFY_UNARY in names
        return cls(tuple(binary), tuple(unary), passes, unifying, semantics, places)

    def lines(self) -> list[str]:
        """A rule file that gives this set."""
        names = [name for name, rules in _BINARY_LINES.items() if rules[0] in self.binary]
        if self.pass_features:
            names.append(_PASS_FEATURES)
        if self.unify_unary:
            names.append(_UNIFY_UNARY)
        terms = {(child, parent): f" {{{term}}}" for child, parent, term in self.semantics}
        return sorted(names) + [
            f"{child} -> {parent}{terms.get((child, parent), '')}" for child, parent in self.unary
        ]

    def unary_steps(self, child: Category) -> Iterator[tuple[int, Category]]:
        """The place of each unary rule that takes `child`, with the parent that it gives."""
        for place, (pattern, written) in enumerate(self.unary):
            if pattern is child or self.unify_unary or pattern.has_variables:
                parent = apply_pattern(pattern, child, written)
                if parent and self.pass_features:
                    parent = _with_features_of(child, pattern, parent)
                if parent and parent is not child:
                    yield place, parent

    def unary_parents(self, child: Category) -> list[Category]:
        return [parent for _, parent in self.unary_steps(child)]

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


def _with_features_of(child: Category, pattern: Category, parent: Category) -> Category:
    r"""Agreement survives `N -> NP` and type-raising: `NP[sg]` becomes `S/(S\NP[sg])`."""
    if isinstance(parent, Atom) and isinstance(child, Atom):
        is_plain = parent is parent.bare and pattern is pattern.bare and child is not _NUMERAL
        return parent.with_features(child.features) if is_plain else parent
    if explain_unary(parent, child).combinator is Combinator.TYPE_RAISING:
        assert isinstance(parent, Functor)
        sought = parent.argument
        assert isinstance(sought, Functor)
        sought = Functor(sought.result, sought.slash, merged(sought.argument, child))
        return without_idle_variables(Functor(parent.result, parent.slash, sought))
    return parent
