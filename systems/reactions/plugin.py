"""The plugins of hit reactions, and of bodies."""

from rabble.components import DeadBody
from rabble.engine import App, Phase
from rabble.systems.animation.restraints import if_there
from rabble.systems.combat import combat_plugin
from rabble.systems.combat.damage import remove_dead
from rabble.systems.reactions import bodies, holding
from rabble.systems.reactions.finishing import FinishOff, obey_finish_off
from rabble.systems.reactions.poses import pose_bodies, pose_reactions
from rabble.systems.reactions.reacting import end_reactions, react_to_hits
from rabble.systems.rendering.sprites import add_pose
from rabble.systems.senses import senses_plugin
from rabble.systems.thinking import thinking_plugin


def _before_meshes(app: App) -> list[str]:
    """So that a unit on a navmesh is kept on it, as after its own steps."""
    return ["processors", *if_there(app, "ways")]


def reactions_plugin(app: App) -> None:
    """Has each unit with `HitReactions` twitch, falter, fall or stagger when it is hit."""
    app.require(combat_plugin)
    app.require(senses_plugin)
    aside = app.add_resource(holding.SetAsideWhileStunned(), transient=True)
    app.on_restore(lambda world: aside.forget())
    app.add_system(holding.hold_stunned, phase=Phase.NAVIGATION, before=if_there(app, "standard"))
    app.add_system(holding.release_stunned, before=_before_meshes(app))
    app.add_system(holding.push_back, before=_before_meshes(app), label="pushes")
    app.add_system(holding.hold_stunned_movers, phase=Phase.COMBAT, before=if_there(app, "collisions"))
    app.add_system(holding.release_stunned_movers, phase=Phase.ANIMATION, before=if_there(app, "animation"))
    app.add_system(react_to_hits, phase=Phase.CLEANUP, after="deaths", label="reactions")
    app.add_command(FinishOff, obey_finish_off)
    app.on_add(DeadBody, end_reactions)
    add_pose(app, pose_reactions)


def bodies_plugin(app: App) -> None:
    """Keeps each unit with `LeavesBody` for a while after its death."""
    app.require(combat_plugin)
    app.require(thinking_plugin)
    app.add_system(bodies.wake_bodies, phase=Phase.PERCEPTION, after="thinking")
    app.add_system(bodies.keep_still, phase=Phase.NAVIGATION, before=if_there(app, "navigation"))
    app.add_system(bodies.slide_bodies, before=_before_meshes(app), label="pushes")
    app.add_system(bodies.leave_bodies, phase=Phase.CLEANUP, before=remove_dead, label="deaths")
    add_pose(app, pose_bodies)
