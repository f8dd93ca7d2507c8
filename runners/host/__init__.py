"""Running a model on this computer's LiteRT runtime."""
