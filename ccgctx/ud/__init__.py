"""From Universal Dependencies trees to CCG derivations, and back."""

from ccgctx.ud.conversion import Conversion, LeftOut, convert
from ccgctx.ud.from_ccg import ud_tree

__all__ = ["Conversion", "LeftOut", "convert", "ud_tree"]
