"""Whether a phone and an app can use the GPU."""
