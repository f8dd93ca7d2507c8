"""Running a model on a phone: in benchmark_model, or in the developer's app."""
