"""The paper's experiment, and the simulated user who gives it feedback."""
