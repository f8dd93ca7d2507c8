"""The commands, their settings and headless output."""
