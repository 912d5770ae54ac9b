"""Categories, rules, derivations, the head rule, the dictionary and integer tables."""
