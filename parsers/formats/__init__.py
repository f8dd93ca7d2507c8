"""The shapes that a log arrives in, one module per family."""
