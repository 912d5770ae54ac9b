"""Learn a CCG parser from an incomplete tag dictionary and raw text."""
