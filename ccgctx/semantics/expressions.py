"""From words and NLTK's expressions to terms, and from terms back to expressions."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from functools import lru_cache, reduce
from itertools import accumulate

from nltk.sem import logic

from ccgctx._util.errors import InputError
from ccgctx._util.limits import MAX_TERM_CHARACTERS
from ccgctx.grammar.dictionary import word_key
from ccgctx.semantics import terms
from ccgctx.semantics.terms import TRUE, Term, budget

Names = Mapping[terms.Variable, logic.Expression]

_MERGED = (logic.AndExpression, logic.ExistsExpression)
_SURELY_READABLE = 30
_RESERVED = frozenset("-\\.(),!&^|>=<%")
_LIKE_VARIABLE = re.compile(r"[A-Za-z]\d*")


def symbol_for(word: str) -> str:
    """A constant that NLTK reads, and that no other word has.

    Characters of NLTK's syntax are escaped as in URLs. A word that NLTK would take for a variable
    or an operator gets a final `_`. A first `_` is kept for symbols that stand for no word.
    """
    word = word_key(word)
    if (word in logic.Tokens.TOKENS and word.isalpha()) or _LIKE_VARIABLE.fullmatch(word):
        return f"{word}_"
    edges = (0, len(word) - 1)
    return "".join(
        "".join(f"%{byte:02X}" for byte in letter.encode(errors="surrogatepass"))
        if letter in _RESERVED or not letter.isprintable() or (letter == "_" and place in edges)
        else letter
        for place, letter in enumerate(word)
    )


@lru_cache(maxsize=65_536)
def read_expression(text: str) -> logic.Expression:
    if len(text) > MAX_TERM_CHARACTERS:
        raise InputError(f"the semantics has over {MAX_TERM_CHARACTERS:,} characters")
    try:
        return logic.Expression.fromstring(text)
    except (logic.LogicalExpressionException, RecursionError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"NLTK cannot read the semantics '{text[:80]}': {reason}") from error


def check_readable(text: str) -> None:
    """Refuse a formula that nests deeper than NLTK will read. Reading is slow, so few are tried."""
    depths = accumulate(1 if bracket == "(" else -1 for bracket in re.findall(r"[()]", text))
    if max(depths, default=0) > _SURELY_READABLE:
        try:
            logic.Expression.fromstring(text)
        except logic.LogicalExpressionException as error:
            raise terms.ReductionError("the logical form is nested too deeply for NLTK") from error


def to_term(expression: logic.Expression, bound: Mapping[str, Term]) -> Term:
    budget.spend()
    if isinstance(expression, logic.AbstractVariableExpression):
        name = expression.variable.name
        return bound.get(name) or terms.Symbol(name)
    if isinstance(expression, logic.ApplicationExpression):
        return terms.apply(to_term(expression.function, bound), to_term(expression.argument, bound))
    if isinstance(expression, logic.NegatedExpression):
        return terms.Connective(type(expression), (to_term(expression.term, bound),))
    if isinstance(expression, logic.BinaryExpression):
        operands = to_term(expression.first, bound), to_term(expression.second, bound)
        return terms.Connective(type(expression), operands)
    name = expression.variable.name

    def body(value: Term) -> Term:
        return to_term(expression.term, {**bound, name: value})

    if isinstance(expression, logic.LambdaExpression):
        return terms.Function(body, name[0])
    variable = terms.Variable(name[0])
    return terms.Quantified(type(expression), variable, body(variable))


class Writer:
    """Writes one term as an expression, giving each binder a variable of its own.

    If it `tidies`, nested existentials are written together, and `exists x.(P(x) & (x = a))` as
    `P(a)`. Otherwise the expression is just what NLTK's own reduction gives.
    """

    def __init__(self, free_names: Collection[str], tidies: bool) -> None:
        self._free_names = free_names
        self._tidies = tidies
        self._counts: Counter[str] = Counter()

    def write(self, term: Term, names: Names) -> logic.Expression:
        budget.spend()
        match term := _unwrapped(term):
            case terms.Symbol(name):
                return logic.VariableExpression(logic.Variable(name))
            case terms.Variable():
                return names[term]
            case terms.Applied(function, argument):
                return self.write(function, names)(self.write(argument, names))
            case terms.Function(body, letter):
                variable = terms.Variable(letter)
                return self._bind(logic.LambdaExpression, variable, body(variable), names)
            case terms.Connective(kind) | terms.Quantified(kind) if (
                self._tidies and kind in _MERGED
            ):
                variables: list[logic.Variable] = []
                conjuncts = self._conjuncts(term, names, variables) or [self.write(TRUE, names)]
                formula = reduce(logic.AndExpression, conjuncts)
                for name in reversed(variables):
                    formula = logic.ExistsExpression(name, formula)
                return formula
            case terms.Quantified(kind, variable, inner):
                return self._bind(kind, variable, inner, names)
        assert isinstance(term, terms.Connective)
        if term.kind is logic.AndExpression:
            said = [operand for operand in term.operands if operand is not TRUE] or [TRUE]
            return reduce(term.kind, [self.write(operand, names) for operand in said])
        return term.kind(*[self.write(operand, names) for operand in term.operands])

    def _bind(
        self, kind: type[logic.Expression], variable: terms.Variable, formula: Term, names: Names
    ) -> logic.Expression:
        name = self._fresh(variable.letter)
        return kind(name.variable, self.write(formula, {**names, variable: name}))

    def _conjuncts(
        self, term: Term, names: Names, variables: list[logic.Variable]
    ) -> list[logic.Expression]:
        """Flatten nested conjunctions, moving their existentials out into `variables`."""
        budget.spend()
        match term := _unwrapped(term):
            case terms.Connective(logic.AndExpression, operands):
                return [
                    part for each in operands for part in self._conjuncts(each, names, variables)
                ]
            case terms.Quantified(logic.ExistsExpression, variable, formula):
                if known := _equal_to(variable, formula, names):
                    name = self.write(known, names)
                else:
                    name = self._fresh(variable.letter)
                    variables.append(name.variable)
                return self._conjuncts(formula, {**names, variable: name}, variables)
        written = self.write(term, names)
        is_trivial = (
            isinstance(written, logic.EqualityExpression) and written.first == written.second
        )
        return [] if term is TRUE or is_trivial else [written]

    def _fresh(self, letter: str) -> logic.Expression:
        letters = "e" if letter == "e" else "xyz" if letter.islower() else "PQR"
        letters = "FG" if letter in "FGH" else letters
        while True:
            lap, place = divmod(self._counts[letters], len(letters))
            self._counts[letters] += 1
            name = f"{letters[place]}{lap or ''}"
            if name not in self._free_names:
                return logic.VariableExpression(logic.Variable(name))


def _unwrapped(term: Term) -> Term:
    """Without the marks that only composition needs."""
    match term:
        case terms.Name(inner) | terms.Sealed(inner) | terms.Clause(_, inner):
            return _unwrapped(inner)
        case terms.Function(written=Term() as plain):
            return _unwrapped(plain)
    return term


def _equal_to(variable: terms.Variable, formula: Term, names: Names) -> Term | None:
    """A constant or an outer variable that a conjunct of the formula equates the variable with."""
    pending = [formula]
    while pending:
        budget.spend()
        match _unwrapped(pending.pop()):
            case terms.Connective(logic.AndExpression, operands):
                pending += operands
            case terms.Connective(logic.EqualityExpression, operands):
                sides = [_unwrapped(operand) for operand in operands]
                others = [side for side in sides if side is not variable]
                if len(others) == 1 and (isinstance(others[0], terms.Symbol) or others[0] in names):
                    return others[0]
    return None
