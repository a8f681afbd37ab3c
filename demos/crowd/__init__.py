"""Crowd scenes, which also serve as tests and as a benchmark."""
