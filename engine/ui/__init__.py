"""HUDs and menus: widgets that are anchored to the window and grow with it."""

from rabble.engine.ui.choices import Button, Rebind, Slider, Toggle
from rabble.engine.ui.displays import Bar, Icon, Label
from rabble.engine.ui.interface import add_ui
from rabble.engine.ui.panels import Menu, Panel
from rabble.engine.ui.theme import Theme
from rabble.engine.ui.widget import Widget

__all__ = [
    "Bar",
    "Button",
    "Icon",
    "Label",
    "Menu",
    "Panel",
    "Rebind",
    "Slider",
    "Theme",
    "Toggle",
    "Widget",
    "add_ui",
]
