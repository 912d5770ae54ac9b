"""Readers and writers: one module for each file format."""

from ccgctx.formats.dictionaries import DICTIONARY_FORMATS, read_dictionary
from ccgctx.formats.dictionary_output import write_dictionary, write_worksheet
from ccgctx.formats.output import OUTPUT_FORMATS, write_analyses

__all__ = [
    "DICTIONARY_FORMATS",
    "OUTPUT_FORMATS",
    "read_dictionary",
    "write_analyses",
    "write_dictionary",
    "write_worksheet",
]
