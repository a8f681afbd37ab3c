"""Saves, snapshots, rewinding and replays. `rabble.engine` exports what is public."""
