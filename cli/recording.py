"""Records every run of a demo: for `--save-replay`, or else in case the game dies."""

import contextlib
import shlex
import signal
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from rabble.cli.exits import comes_from_interrupt, is_from_users_code
from rabble.cli.output import say, unused_name
from rabble.cli.setups import Setup, plugin_flags
from rabble.engine import App, RabbleError, Recorder
from rabble.engine.graphics import NoDisplayError, NoOpenGLError


class Recording(Protocol):
    path: Path

    @property
    def died_in_tick(self) -> bool: ...

    @property
    def has_begun(self) -> bool: ...

    def close(self) -> None: ...

    def discard(self) -> None: ...


class RunRecorder(Recorder):
    """Writes nothing when a tick fails: whether to, and where, is settled once the run is over."""

    died_in_tick = False

    @property
    def has_begun(self) -> bool:
        return self._app.world.tick > 0

    def _tick_failed(self, error: BaseException) -> None:
        if not comes_from_interrupt(error) and _is_a_fault(error):
            self.died_in_tick, self._error = True, f"{type(error).__name__}: {error}"


def recording(app: App, setup: Setup) -> contextlib.AbstractContextManager[None]:
    if path := setup.flags.save_replay:
        return recording_to_file(RunRecorder(app, path, setup.as_dict(), 1), _replay_line(path, setup))
    return _in_case_it_dies(app, setup)


@contextlib.contextmanager
def recording_to_file(recorder: Recording, replay_line: str) -> Iterator[None]:
    """Write the replay however the block ends. `replay_line` is the command that plays it."""
    try:
        yield
    except BaseException as error:
        if isinstance(error, NoDisplayError | NoOpenGLError) and not recorder.has_begun:
            recorder.discard()  # another game is about to be played in its place
            raise
        try:
            _write(recorder)
        except RabbleError as failure:
            say(f"The replay was not written. {failure}")
        else:
            if _killed_the_game(error, recorder):
                error.add_note(_how_to_reproduce(replay_line, recorder))
            else:
                say(f"Wrote {recorder.path}")
        raise
    _write(recorder)
    say(f"Wrote {recorder.path}")


@contextlib.contextmanager
def _in_case_it_dies(app: App, setup: Setup) -> Iterator[None]:
    recorder, stem = None, f"rabble-{setup.demo}-crash"
    with contextlib.suppress(RabbleError, OSError):  # nobody asked for it, so it must not stop the game
        # Nothing is written at this path: the real one is chosen if the game dies.
        recorder = RunRecorder(app, Path(tempfile.gettempdir(), stem), setup.as_dict(), 0)
    try:
        yield
    except Exception as error:
        if recorder and _killed_the_game(error, recorder):
            try:
                path = _write_under_new_name(recorder, stem)
            except (RabbleError, OSError) as failure:
                error.add_note(f"No replay of this could be written. {failure}")
            else:
                error.add_note(_how_to_reproduce(_replay_line(path, setup), recorder))
        raise
    finally:
        if recorder:
            recorder.discard()


def _write_under_new_name(recorder: Recording, stem: str) -> Path:
    while True:
        path = unused_name(stem, ".replay")
        with contextlib.suppress(FileExistsError):  # another run in this folder may have died just now
            path.touch(exist_ok=False)
            break
    recorder.path = path
    try:
        _write(recorder)
    except RabbleError:
        path.unlink()
        raise
    return path


def _write(recorder: Recording) -> None:
    """A second Ctrl-C must not cost the file."""
    handlers = {each: signal.signal(each, signal.SIG_IGN) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        recorder.close()
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)


def _is_a_fault(error: BaseException) -> bool:
    return isinstance(error, Exception) and not isinstance(error, BrokenPipeError)


def _killed_the_game(error: BaseException, recorder: Recording) -> bool:
    """Not so a picture that cannot be written, say."""
    if comes_from_interrupt(error) or not _is_a_fault(error):
        return False
    return recorder.died_in_tick or not isinstance(error, RabbleError) or is_from_users_code(error)


def _replay_line(path: Path, setup: Setup) -> str:
    return f"rabble replay {shlex.quote(str(path))} {plugin_flags(setup.plugins)}".rstrip()


def _how_to_reproduce(line: str, recorder: Recording) -> str:
    if recorder.died_in_tick:
        return f"To reproduce it: {line} --verify"
    return f"To play the game up to here: {line}"
