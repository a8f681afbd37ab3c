"""The pacing director."""
