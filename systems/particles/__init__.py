"""Sparks, smoke and dust. They are only seen: no particle is state, and no rule can read one."""

from rabble.systems.particles.plugin import add_particles, burst, burst_on, particles_plugin
from rabble.systems.particles.style import Particles

__all__ = ["Particles", "add_particles", "burst", "burst_on", "particles_plugin"]
