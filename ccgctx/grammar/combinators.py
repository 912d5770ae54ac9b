"""Application and composition."""

from ccgctx.grammar.category import Category, Functor, unifies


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
