"""Views that follow an entity, what is on screen, and the camera that shows it."""

from rabble.systems.camera.boxes import on_screen, view_boxes
from rabble.systems.camera.plugin import camera_plugin
from rabble.systems.camera.shaking import shake

__all__ = ["camera_plugin", "on_screen", "shake", "view_boxes"]
