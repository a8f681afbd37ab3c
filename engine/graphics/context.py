"""The one GL context: the window's while it is open, else one with no window."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from rabble.engine.graphics.errors import NoOpenGLError

if TYPE_CHECKING:
    from rabble.engine.graphics.renderer import Renderer

_offscreen: Renderer | None = None
on_screen: Renderer | None = None


def no_opengl(cause: object) -> NoOpenGLError:
    remedy = (
        "Install it with `sudo apt-get install libegl1 libgl1 libgl1-mesa-dri` "
        "(Fedora: `sudo dnf install mesa-libEGL mesa-libGL mesa-dri-drivers`)."
        if sys.platform == "linux"
        else "Install the latest driver for your graphics card."
    )
    return NoOpenGLError(f"Drawing needs OpenGL 3.3, which is not available ({cause}). {remedy}")


def current_renderer() -> Renderer:
    global _offscreen
    if on_screen is not None:
        return on_screen
    if _offscreen is None:
        gl = _offscreen_context()
        from rabble.engine.graphics.renderer import Renderer

        _offscreen = Renderer(gl)
    return _offscreen


def release_offscreen() -> None:
    """An EGL context that is still current stops a window from making its own."""
    global _offscreen
    if _offscreen is not None:
        gl: Any = _offscreen.gl
        gl.__exit__(None, None, None)
        gl.release()
        _offscreen = None


def _offscreen_context() -> Any:
    # On Linux only EGL works with no display; GLX is the fallback.
    backends: list[dict[str, Any]] = [{"backend": "egl"}, {}] if sys.platform == "linux" else [{}]
    failures = []
    for backend in backends:
        try:
            import moderngl

            return moderngl.create_context(require=330, standalone=True, **backend)
        except Exception as error:  # glcontext raises nothing more exact
            failures.append(error)
    raise no_opengl(failures[0]) from failures[0]
