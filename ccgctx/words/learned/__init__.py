"""The default word model: a guesser for each word, and a tagger for each token."""
