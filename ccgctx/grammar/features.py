"""Feature bundles: what stands in the square brackets of `NP[sg,fem]` or `NP[case=nc,mod=X1]`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

_VARIABLE = re.compile(r"[XYZ][0-9]*")
# CCGbank's `nb` never decides a combination, and `_G12` is Prolog for "anything".
_NO_FEATURE = re.compile(r"(?i:nb)|_\w*|")
# depccg compares its Japanese features by position, so they are written in its order.
_LEADING_ATTRIBUTES = ("case", "mod", "form", "fin")


class Feature(NamedTuple):
    attribute: str
    """Empty for a plain feature such as `sg`."""
    value: str

    def __str__(self) -> str:
        return f"{self.attribute}={self.value}" if self.attribute else self.value

    @property
    def is_variable(self) -> bool:
        return bool(_VARIABLE.fullmatch(self.value))


Bundle = frozenset[Feature]


def read_bundle(text: str) -> Bundle:
    """The features between commas, in lower case unless they are variables."""
    features = set()
    for item in "".join(text.split()).split(","):
        attribute, _, value = item.partition("=")
        if not (attribute and value):
            attribute, value = "", item
        if attribute or not _NO_FEATURE.fullmatch(value):
            value = value if _VARIABLE.fullmatch(value) else _lower(value)
            features.add(Feature(_lower(attribute), value))
    return frozenset(features)


def _lower(text: str) -> str:
    # A few letters gain a combining mark in lower case, which could not be read back.
    return text.lower() if len(text.lower()) == len(text) else text


def write_bundle(features: Iterable[Feature]) -> str:
    """One spelling for each bundle, whatever order it was typed in."""

    def place(feature: Feature) -> tuple[int, Feature]:
        attributes = (*_LEADING_ATTRIBUTES, feature.attribute)
        return attributes.index(feature.attribute), feature

    return ",".join(map(str, sorted(features, key=place)))


def values_of(attribute: str, features: Bundle) -> Bundle:
    """The features with that attribute, variables apart."""
    return frozenset(
        feature
        for feature in features
        if feature.attribute == attribute and not feature.is_variable
    )


@lru_cache(maxsize=65_536)
def agree(first: Bundle, second: Bundle) -> bool:
    """Whether no attribute has two values, and one's plain features include all the other's.

    Plain features do not say which of them exclude each other, so `sg` agrees with `sg,fem` but
    with neither `pl` nor `fem`.
    """
    for attribute in {feature.attribute for feature in first}:
        ours, theirs = values_of(attribute, first), values_of(attribute, second)
        if not (ours <= theirs or theirs <= ours):
            return False
    return True
