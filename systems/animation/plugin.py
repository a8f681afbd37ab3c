"""The animation system: asks each condition once, then has every layer pick its clip and frame."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import AnimationState, Animator
from rabble.engine import App, Batch, InvalidValueError, Phase, World
from rabble.engine.saving.renames import Renames
from rabble.systems.animation.library import Rigs, supply
from rabble.systems.animation.plain import play_plain
from rabble.systems.animation.rigs import Rig
from rabble.systems.callbacks import ask


def animation_plugin(app: App) -> None:
    """Plays the rig of each `Animator`."""
    app.add_resource(Rigs(app.world), transient=True)
    app.add_system(animate, phase=Phase.ANIMATION, label="animation")
    app.on_add(Animator, _add_layers)
    app.add_renames({f"{layer}.since": "since_tick" for layer in ("Legs", "Torso", "FullBody")})
    app.on_load(_update_rig_names)


def add_rigs(app: App, *rigs: Rig) -> None:
    """Make rigs known by their names. This adds `animation_plugin`, and what their clips need."""
    app.require(animation_plugin)
    library = app.world.resource(Rigs)
    for rig in rigs:
        if not isinstance(rig, Rig):
            raise TypeError(f"add_rigs: expected a Rig, got {rig!r:.60}")
        if library.by_name.setdefault(rig.name, rig) is not rig:
            raise InvalidValueError(f"There is already a Rig named {rig.name!r}")
        library.tabulate(app.world)
        if not rig._is_plain:
            from rabble.systems.animation.fading import fading_plugin
            from rabble.systems.animation.restraints import require_restraints

            app.require(fading_plugin)
            require_restraints(app, rig)


def _update_rig_names(world: World) -> None:
    renames, units = world.resource(Renames), world.query(Animator)
    names = units[Animator.rig]
    for old in dict.fromkeys(names.tolist()):
        units.where(names == old)[Animator.rig] = renames.needed("rig", old, world.resource(Rigs).by_name)


def _add_layers(world: World, units: Batch) -> None:
    """Give units the layers that they lack. Blank ones show the clip that needs no condition."""
    library = world.resource(Rigs)
    numbers = library.numbers(world, units)
    for number, rig in enumerate(library.by_name.values()):
        group = units.where(numbers == number)
        if group and not rig._is_plain:
            supply(world, group, AnimationState)
        for layer in rig.layers if group else ():
            resting = rig._resting(layer)
            supply(world, group, layer)
            rows, images = group.having(layer).rows, world.array(layer.image)
            images[rows[images.take(rows) == world.code("")]] = world.code(
                resting._images[0] if resting else ""
            )


def animate(world: World, dt: float) -> None:
    if not world._stores[Animator].count:
        return
    library = world.resource(Rigs)
    for kind, used_by in library.users.items():
        bare = world.query(Animator, without=kind)
        if bare and (lacking := bare.where(used_by.take(library.numbers(world, bare)))):
            _add_layers(world, lacking)
    units = world.query(Animator)
    numbers = library.known_numbers(world, units)
    if not (timed := world.query(Animator, AnimationState)):
        play_plain(world, library.plain, units, numbers, _ask_all(world, library, units, numbers))
        return
    from rabble.systems.animation import timed as in_full  # plain rigs never load it

    in_full.measure_speeds(world, timed)
    answers = _ask_all(world, library, units, numbers)
    is_timed = world.present(AnimationState).take(units.rows)
    if plain := units.where(~is_timed):
        play_plain(world, library.plain, plain, numbers[~is_timed], answers.compress(~is_timed, 1))
    in_full.play_timed(world, library, timed, numbers[is_timed], answers.compress(is_timed, 1))


def _ask_all(world: World, library: Rigs, units: Batch, numbers: NDArray[np.int64]) -> NDArray[np.bool_]:
    """A row for each condition. A game's own is asked only about the units whose rig uses it."""
    answers = np.zeros((len(library.questions), len(units)), np.bool_)
    for row, (place, question, used_by) in enumerate(library.questions):
        if used_by is None:
            answers[row] = ask(place, question, world, units)
        elif some := units.where(concerned := used_by.take(numbers)):
            answers[row][concerned] = ask(place, question, world, some)
    return answers
