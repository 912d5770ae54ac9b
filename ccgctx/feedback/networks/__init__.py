"""The paper's encoder-decoder, and the two that add hints to it."""
