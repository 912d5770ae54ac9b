"""Questions asked of a parser: how good it is, what it learned and what it lacks."""
