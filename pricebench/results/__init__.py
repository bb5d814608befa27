"""The results folder: its format, and writing, resuming and reading it."""
