"""Sprites that play clips, each layer on its own."""

from rabble.components.sprite import Sprite
from rabble.engine import Column, Component, column


class Animator(Component):
    """Plays the `Rig` of this name. The entity gets a component for each of the rig's layers."""

    rig: Column[str] = column()


class AnimationLayer(Sprite):
    """Base of the layers. `clip` is what plays now, and `since` the tick on which it began."""

    clip: Column[str] = column("")
    since: Column[int] = column(0)


class Legs(AnimationLayer):
    layer: Column[int] = column(1, dtype="int16")


class Torso(AnimationLayer):
    layer: Column[int] = column(2, dtype="int16")
