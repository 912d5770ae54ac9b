"""From Universal Dependencies trees to CCG derivations."""

from ccgctx.ud.conversion import Conversion, LeftOut, convert

__all__ = ["Conversion", "LeftOut", "convert"]
