"""From a model's weights to derivations: the best one, fallbacks, and the runners-up."""
