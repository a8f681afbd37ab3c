"""The combat plugin."""

from rabble.components import BrainFSM, BTree, TokenHolder, TokenPool
from rabble.engine import App, Phase
from rabble.systems.combat.attacks import attack, cease_fire
from rabble.systems.combat.damage import remove_dead
from rabble.systems.combat.projectiles import fly
from rabble.systems.combat.tokens import check_plain, grant_tokens


def combat_plugin(app: App) -> None:
    """Has each `Weapon` attack its target, and despawns whatever runs out of `Health`."""
    app.add_system(grant_tokens, phase=Phase.COMBAT, label="tokens")
    # Before the attacks, so that a new projectile is drawn once at its shooter.
    app.add_system(fly, phase=Phase.COMBAT, label="projectiles")
    app.add_system(attack, phase=Phase.COMBAT, label="attacks")
    app.add_system(remove_dead, phase=Phase.CLEANUP, label="deaths")
    app.on_add(TokenHolder, check_plain)
    app.on_add(TokenPool, check_plain)
    app.on_remove(BrainFSM, cease_fire)
    app.on_remove(BTree, cease_fire)
