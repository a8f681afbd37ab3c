"""Hearing, being hit, alerts, memory that fades, and the choice of a target."""

from rabble.systems.senses.alerts import alert_allies
from rabble.systems.senses.awareness import forget_threat, inform
from rabble.systems.senses.hearing import Noise, emit_noise
from rabble.systems.senses.plugin import senses_plugin

__all__ = ["Noise", "alert_allies", "emit_noise", "forget_threat", "inform", "senses_plugin"]
