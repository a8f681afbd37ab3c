"""The managers that spend goods."""
