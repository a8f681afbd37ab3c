"""What can be missing on a machine that should draw."""

from rabble.engine.errors import RabbleError


class NoDisplayError(RabbleError):
    """There is no screen to open a window on. Screenshots and GIFs still work."""


class NoOpenGLError(RabbleError):
    """OpenGL 3.3 is not available, so nothing can be drawn. The message names what to install."""
