"""Editing a running game by commands, so that replays and rewinds repeat each edit."""

from rabble.systems.editing.components import edit_component, edit_tag

__all__ = ["edit_component", "edit_tag"]
