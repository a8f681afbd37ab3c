"""Scenes on a stack, each an app with its own world."""
