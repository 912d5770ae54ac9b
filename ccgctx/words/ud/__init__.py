"""What a model learns from UD trees beside its grammar: their tags, heads and relations."""
