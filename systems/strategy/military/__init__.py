"""The managers of the army."""
