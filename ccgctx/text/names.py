"""Giving each sentence in a file a name of its own."""

import re
from array import array
from bisect import bisect_left
from collections import Counter

_NUMBER = re.compile(r"[1-9][0-9]{0,17}")


class UniqueNames:
    """Lets a name through once. The second `a` becomes `a.2`, and the third `a.3`."""

    def __init__(self) -> None:
        # Line numbers come in order, and take little room here even for a huge text.
        self._rising = array("q")
        self._others: set[str] = set()
        self._repeats: Counter[str] = Counter()

    def claim(self, name: str) -> str:
        unique = name
        while not self._add(unique):
            self._repeats[name] += 1
            unique = f"{name}.{self._repeats[name] + 1}"
        return unique

    def _add(self, name: str) -> bool:
        if _NUMBER.fullmatch(name):
            number = int(name)
            index = bisect_left(self._rising, number)
            if index == len(self._rising):
                self._rising.append(number)
                return True
            if self._rising[index] == number:
                return False
        is_new = name not in self._others
        self._others.add(name)
        return is_new
