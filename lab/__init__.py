"""What runs games from outside: sweeps, evolution, imitation and environments for reinforcement learning."""
