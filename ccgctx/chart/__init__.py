"""The arrays around the inside chart: weights, trees, counts and tree factors."""
