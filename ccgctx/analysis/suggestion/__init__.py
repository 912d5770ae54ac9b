"""What a linguist should decide next: entries to add or mend, and sentences to correct."""

from ccgctx.analysis.suggestion.entries import Suggestion, suggest, write_suggestions
from ccgctx.analysis.suggestion.sentences import suggest_sentences, write_sentences

__all__ = ["Suggestion", "suggest", "suggest_sentences", "write_sentences", "write_suggestions"]
