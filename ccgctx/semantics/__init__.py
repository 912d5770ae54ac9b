"""What derivations mean: predicate-argument dependencies and logical forms."""
