"""The tokens plugin."""

from rabble.engine import App, Phase
from rabble.systems.combat import combat_plugin
from rabble.systems.combat.tokens import PoolsByKind
from rabble.systems.tokens.granting import grant_by_kind
from rabble.systems.tokens.resting import SpentTokens, count_uses
from rabble.systems.tokens.tuning import AttackTokens


def tokens_plugin(app: App) -> None:
    """Gives attack tokens their kinds, rests and theft, and sizes pools by `Difficulty`."""
    from rabble.systems.rules import add_vocabulary  # the rules import this package's words

    app.require(combat_plugin)
    app.add_resource(PoolsByKind(), transient=True)
    app.add_resource(SpentTokens())
    if AttackTokens not in app.world._resources:
        app.add_resource(AttackTokens())
    add_vocabulary(app, tuning=[AttackTokens])
    app.add_system(grant_by_kind, phase=Phase.COMBAT, before="projectiles", label="tokens")
    app.add_system(count_uses, phase=Phase.COMBAT, after="attacks")
