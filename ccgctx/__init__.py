"""Learn a CCG parser from an incomplete tag dictionary and raw text.

Names are imported on first use, so that each command loads only what it needs.
"""

TYPE_CHECKING = False  # as `typing`'s, which is slow to import
if TYPE_CHECKING:
    from ccgctx._util.errors import CcgctxError, InputError, InputWarning, PoorFitWarning
    from ccgctx.analysis.evaluation import Scores, compare, evaluate, score
    from ccgctx.analysis.inspection import (
        blame,
        category_profile,
        unsupported_entries,
        word_categories,
    )
    from ccgctx.analysis.suggestion import suggest, suggest_sentences, write_suggestions
    from ccgctx.example import load_example
    from ccgctx.formats.dictionaries import read_dictionary
    from ccgctx.formats.dictionary_output import write_dictionary
    from ccgctx.formats.output import write_analyses
    from ccgctx.grammar.category import Category, parse_category
    from ccgctx.grammar.derivation import Derivation
    from ccgctx.grammar.dictionary import Dictionary
    from ccgctx.learn import train
    from ccgctx.parser import Parser
    from ccgctx.semantics.dependencies import Dependency, dependencies
    from ccgctx.semantics.forms import logical_form
    from ccgctx.semantics.inference import entails
    from ccgctx.settings import Settings
    from ccgctx.text.analysis import Analysis
    from ccgctx.text.bracketed import Bracketed
    from ccgctx.text.sentence import Sentence
    from ccgctx.text.tokenize import Tokenizer
    from ccgctx.treebank import (
        extract_dictionary,
        read_input,
        read_sentences,
        read_supertagged,
        read_text,
        read_treebank,
    )
    from ccgctx.ud import ud_tree

_NAMES_BY_MODULE = {
    "_util.errors": ["CcgctxError", "InputError", "InputWarning", "PoorFitWarning"],
    "analysis.evaluation": ["Scores", "compare", "evaluate", "score"],
    "analysis.inspection": ["blame", "category_profile", "unsupported_entries", "word_categories"],
    "analysis.suggestion": ["suggest", "suggest_sentences", "write_suggestions"],
    "example": ["load_example"],
    "formats.dictionaries": ["read_dictionary"],
    "formats.dictionary_output": ["write_dictionary"],
    "formats.output": ["write_analyses"],
    "grammar.category": ["Category", "parse_category"],
    "grammar.derivation": ["Derivation"],
    "grammar.dictionary": ["Dictionary"],
    "learn": ["train"],
    "parser": ["Parser"],
    "semantics.dependencies": ["Dependency", "dependencies"],
    "semantics.forms": ["logical_form"],
    "semantics.inference": ["entails"],
    "settings": ["Settings"],
    "text.analysis": ["Analysis"],
    "text.bracketed": ["Bracketed"],
    "text.sentence": ["Sentence"],
    "text.tokenize": ["Tokenizer"],
    "treebank": [
        "extract_dictionary",
        "read_input",
        "read_sentences",
        "read_supertagged",
        "read_text",
        "read_treebank",
    ],
    "ud": ["ud_tree"],
}

__all__ = [
    "Analysis",
    "Bracketed",
    "Category",
    "CcgctxError",
    "Dependency",
    "Derivation",
    "Dictionary",
    "InputError",
    "InputWarning",
    "Parser",
    "PoorFitWarning",
    "Scores",
    "Sentence",
    "Settings",
    "Tokenizer",
    "blame",
    "category_profile",
    "compare",
    "dependencies",
    "entails",
    "evaluate",
    "extract_dictionary",
    "load_example",
    "logical_form",
    "parse_category",
    "read_dictionary",
    "read_input",
    "read_sentences",
    "read_supertagged",
    "read_text",
    "read_treebank",
    "score",
    "suggest",
    "suggest_sentences",
    "train",
    "ud_tree",
    "unsupported_entries",
    "word_categories",
    "write_analyses",
    "write_dictionary",
    "write_suggestions",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
