"""Timers, lifetimes and tweens, in game time."""

from rabble.systems.timers.counting import Expired, TimerFired
from rabble.systems.timers.easings import Ease
from rabble.systems.timers.plugin import timers_plugin
from rabble.systems.timers.tweens import TweenDone, stop_tweens, tween, tweening

__all__ = ["Ease", "Expired", "TimerFired", "TweenDone", "stop_tweens", "timers_plugin", "tween", "tweening"]
