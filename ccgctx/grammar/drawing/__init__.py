"""Pictures of a derivation, with which it prints itself and shows itself in a notebook."""
