"""Application and composition, and the combinability that the context prior rewards."""

from collections.abc import Iterator

from ccgctx.grammar.category import BACKWARD, FORWARD, NP, Category, Functor, N, unifies


def peel(category: Category, degree: int) -> tuple[Category, list[Functor]] | None:
    """`category` less its `degree` outermost arguments, and the functors that sought them."""
    layers: list[Functor] = []
    for _ in range(degree):
        if not isinstance(category, Functor):
            return None
        layers.append(category)
        category = category.result
    return category, layers


def compose(
    functor: Category, slash: str, other: Category, degree: int, *, pass_features: bool = False
) -> Category | None:
    """What `functor`, seeking along `slash`, makes of `other`. Degree 0 is application.

    With `pass_features`, a modifier or a type-raised functor takes its result's features from
    `other`; otherwise the result keeps the functor's.
    """
    if not isinstance(functor, Functor) or functor.slash != slash:
        return None
    peeled = peel(other, degree)
    if peeled is None or not unifies(functor.argument, peeled[0]):
        return None
    core, layers = peeled
    result = functor.result
    if pass_features and result is result.bare:
        if result is functor.argument:
            result = core
        elif functor.is_type_raised and isinstance(core, Functor):
            result = core.result
    for layer in reversed(layers):
        result = Functor(result, layer.slash, layer.argument)
    return result


def is_crossed(slash: str, other: Category, degree: int) -> bool:
    """Whether composing into `other` passes on an argument that lies the opposite way."""
    peeled = peel(other, degree)
    return peeled is not None and bool(peeled[1]) and peeled[1][-1].slash != slash


def reductions(category: Category, slash: str) -> Iterator[Category]:
    """`category`, then what is left as its outermost arguments along `slash` are dropped."""
    yield category
    while isinstance(category, Functor) and category.slash == slash:
        category = category.result
        yield category


def seeks(category: Category, slash: str) -> bool:
    """Whether any of the category's arguments lies along `slash`."""
    while isinstance(category, Functor):
        if category.slash == slash:
            return True
        category = category.result
    return False


def can_combine(left: Category | None, right: Category | None) -> bool:
    """Whether `left` followed by `right` could join. `None` is the edge of the sentence."""
    if left is None:
        return right is not None and not seeks(right, BACKWARD)
    if right is None:
        return not seeks(left, FORWARD)
    return any(
        fills(offer, wanted) for wanted in wants(left, FORWARD) for offer in offers(right, FORWARD)
    ) or any(
        fills(offer, wanted)
        for wanted in wants(right, BACKWARD)
        for offer in offers(left, BACKWARD)
    )


def wants(category: Category, slash: str) -> list[Category]:
    """The argument along `slash`, if any, that is outermost once the other side is satisfied."""
    *_, last = reductions(category, BACKWARD if slash == FORWARD else FORWARD)
    return [last.argument] if isinstance(last, Functor) else []


def offers(category: Category, slash: str) -> Iterator[Category]:
    """What `category` can give a neighbour that seeks along `slash`, applied or composed."""
    for reduced in reductions(category, slash):
        yield reduced
    # Harmonic composition offers nothing that dropping an argument did not.
    if slash == BACKWARD and isinstance(reduced, Functor) and reduced.result.bare not in (N, NP):
        yield reduced.result


def fills(offer: Category, wanted: Category) -> bool:
    return unifies(offer, wanted) or (offer.bare is N and wanted.bare is NP)
