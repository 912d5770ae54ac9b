"""How long jobs tell their caller where they are."""

from collections.abc import Callable

Progress = Callable[[str, int, int, str], None]
"""Called with a stage, the steps done, the steps in all, and a line of detail."""
