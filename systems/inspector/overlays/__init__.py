"""The built-in overlays."""
