"""Readers and writers: one module for each file format."""

from ccgctx.formats.dictionaries import DICTIONARY_FORMATS, read_dictionary
from ccgctx.formats.output import OUTPUT_FORMATS, write_analyses
from ccgctx.formats.raw import read_text
from ccgctx.formats.sentence import Sentence
from ccgctx.formats.table import write_dictionary, write_worksheet
from ccgctx.formats.treebank import (
    TREEBANK_FORMATS,
    extract_dictionary,
    read_sentences,
    read_supertagged,
    read_treebank,
)

__all__ = [
    "DICTIONARY_FORMATS",
    "OUTPUT_FORMATS",
    "TREEBANK_FORMATS",
    "Sentence",
    "extract_dictionary",
    "read_dictionary",
    "read_sentences",
    "read_supertagged",
    "read_text",
    "read_treebank",
    "write_analyses",
    "write_dictionary",
    "write_worksheet",
]
