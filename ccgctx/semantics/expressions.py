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
    """Writes one term as an expression, giving each binder a variable of its own."""

    def __init__(self, free_names: Collection[str]) -> None:
        self._free_names = free_names
        self._counts: Counter[str] = Counter()
        self._names: dict[terms.Variable, logic.Variable] = {}

    def write(self, term: Term) -> logic.Expression:
        budget.spend()
        match term:
            case terms.Symbol(name):
                return logic.VariableExpression(logic.Variable(name))
            case terms.Variable():
                return logic.VariableExpression(self._names[term])
            case terms.Name(inner) | terms.Sealed(inner) | terms.Clause(_, inner):
                return self.write(inner)
            case terms.Applied(function, argument):
                return logic.ApplicationExpression(self.write(function), self.write(argument))
            case terms.Connective(kind, operands):
                if kind is logic.AndExpression:
                    operands = tuple(each for each in operands if each is not TRUE) or (TRUE,)
                written = [self.write(operand) for operand in operands]
                return kind(*written) if kind is logic.NegatedExpression else reduce(kind, written)
            case terms.Quantified(kind, variable, formula):
                return self._bind(kind, variable, formula)
            case terms.Function(body, letter, None):
                variable = terms.Variable(letter)
                return self._bind(logic.LambdaExpression, variable, body(variable))
            case terms.Function(written=Term() as plain):
                return self.write(plain)
        variables: list[logic.Variable] = []
        formula = reduce(logic.AndExpression, self._conjuncts(term, variables))
        for name in reversed(variables):
            formula = logic.ExistsExpression(name, formula)
        return formula

    def _bind(
        self, kind: type[logic.Expression], variable: terms.Variable, formula: Term
    ) -> logic.Expression:
        outer = self._names.get(variable)
        name = self._names[variable] = self._fresh(variable.letter)
        expression = kind(name, self.write(formula))
        self._names[variable] = outer  # a copy of a formula may lie inside the formula
        return expression

    def _conjuncts(self, term: Term, variables: list[logic.Variable]) -> list[logic.Expression]:
        """Flatten nested conjunctions, moving their existentials out into `variables`."""
        budget.spend()
        match term:
            case terms.Sealed(inner) | terms.Clause(_, inner):
                return self._conjuncts(inner, variables)
            case terms.Connective(logic.AndExpression, operands):
                said = [inner for inner in operands if inner is not TRUE] or [TRUE]
                return [part for inner in said for part in self._conjuncts(inner, variables)]
            case terms.Exists(variable, formula):
                outer = self._names.get(variable)
                self._names[variable] = self._fresh(variable.letter)
                variables.append(self._names[variable])
                conjuncts = self._conjuncts(formula, variables)
                self._names[variable] = outer
                return conjuncts
        return [self.write(term)]

    def _fresh(self, letter: str) -> logic.Variable:
        letters = "e" if letter == "e" else "xyz" if letter.islower() else "PQR"
        letters = "FG" if letter in "FGH" else letters
        while True:
            lap, place = divmod(self._counts[letters], len(letters))
            self._counts[letters] += 1
            name = f"{letters[place]}{lap or ''}"
            if name not in self._free_names:
                return logic.Variable(name)
