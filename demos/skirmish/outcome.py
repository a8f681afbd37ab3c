"""Who has won."""

from rabble.demos.skirmish.state import NOBODY, TEAMS, Match, Resign, buildings
from rabble.engine import App, Phase, World


def outcome_plugin(app: App) -> None:
    app.add_command(Resign, _resign)
    app.add_system(declare_winner, phase=Phase.CLEANUP, after="deaths", label="outcome")


def _resign(world: World, command: Resign) -> None:
    match = world.resource(Match)
    if not match.winner and command.team in TEAMS:
        match.resigned = command.team
        match.winner, match.ended = TEAMS[1 - TEAMS.index(command.team)], world.tick


def declare_winner(world: World, dt: float) -> None:
    match = world.resource(Match)
    if not match.winner and world.tick % world.ticks(0.5) == 0:
        standing = [team for team in TEAMS if buildings(world, team)]
        if len(standing) < len(TEAMS):
            match.winner, match.ended = standing[0] if standing else NOBODY, world.tick
