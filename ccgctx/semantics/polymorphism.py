r"""Gives NLTK's category variable its value, so that `var\var` on a verb is a verb's modifier."""

from ccgctx.grammar.category import VAR, Category, Functor
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.unification import value_of_var, with_var


def is_polymorphic(category: Category) -> bool:
    return category.has_variables and VAR in category.atoms()


def instantiated(derivation: Derivation) -> Derivation:
    """The derivation with each `var` replaced by what it stands for there."""
    values: dict[int, Category] = {id(derivation): VAR}
    for node in reversed(list(derivation.nodes())):  # parents first
        # A variable that this step leaves open gets its value from a step above.
        values |= {id(child): values[id(node)] for child in node.children}
        rule = node.built_by
        if len(node.children) == 2 and rule.direction:
            functor, other = node.children[rule.functor_side], node.children[1 - rule.functor_side]
            if isinstance(functor.category, Functor) and (offer := rule.offer(other.category)):
                sought = functor.category.argument
                if value := value_of_var(sought, offer):
                    values[id(functor)] = with_var(value, values[id(other)])
                elif value := value_of_var(offer, sought):
                    values[id(other)] = with_var(value, values[id(functor)])
    return derivation.fold(
        lambda node, children: Derivation(
            with_var(node.category, values[id(node)]), tuple(children), node.word
        )
    )
