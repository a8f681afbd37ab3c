"""`rabble train race`: trains the race's neural driver."""

import math
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from rabble.cli.exits import clean_exits
from rabble.cli.flags import Json
from rabble.cli.output import as_json, print_result, reserve_stdout, say, summary, unused_name

command = typer.Typer(help="Train the neural network of a demo.", subcommand_metavar="DEMO")


@command.callback(invoke_without_command=True)
def _list_demos(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        print(context.get_help(), flush=True)


@command.command()
def race(
    seed: Annotated[int, Option(min=0, metavar="N", help="0 gives the shipped weights.")] = 0,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the weights here: by default, a new driver.npz.")
    ] = None,
    generations: Annotated[
        int | None, Option(min=0, metavar="N", help="Of evolution: 400 by default, and 0 to imitate only.")
    ] = None,
    population: Annotated[
        int | None, Option(min=4, max=10_000, metavar="N", help="Drivers in a generation: 160 by default.")
    ] = None,
    imitate: Annotated[
        list[str] | None,
        Option(metavar="TEACHER", help="First imitate `rules`, or the player in a replay. May be repeated."),
    ] = None,
    strength: Annotated[
        float | None, Option(metavar="PACE", help="Stop at this share of the ideal pace, such as 0.6.")
    ] = None,
    checkpoint: Annotated[
        Path | None, Option(metavar="FILE", help="Resume from here, and keep this file to train on later.")
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the curve, as .png, .svg or .pdf.")
    ] = None,
    tracks: Annotated[
        int, Option(min=1, max=1000, metavar="N", help="Unseen tracks for each test, and for the last races.")
    ] = 16,
    workers: Annotated[
        int | None, Option(min=0, metavar="N", help="Local processes: by default, one for each core.")
    ] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    json: Json = False,
) -> None:
    """Train the neural driver, for `rabble demo race --weights FILE`."""
    with clean_exits():
        results = reserve_stdout()

        from rabble.demos.race import training
        from rabble.demos.race.training_cases import unseen_cases
        from rabble.demos.race.training_exam import examine
        from rabble.engine import InvalidValueError
        from rabble.engine.files import writable
        from rabble.lab.extras import require
        from rabble.lab.progress import plot_path
        from rabble.lab.workers import Workers
        from rabble.systems.neural import load_network

        if strength is not None and not 0 < strength <= 1:
            raise InvalidValueError(
                f"--strength is a share of the ideal pace, above 0 and at most 1, not {strength:g}."
            )
        weights = writable(out or unused_name("driver", ".npz"), "weights", [".npz"])
        # Its name has the seed, so that runs side by side keep out of each other's way.
        kept = checkpoint or weights.with_name(f"{weights.stem}-seed-{seed}.run")
        kept = writable(kept, "checkpoint")
        if weights.resolve() in (kept.resolve(), training.imitation_checkpoint(kept).resolve()):
            raise InvalidValueError(f"The weights and a checkpoint can't both be {weights}.")
        picture = plot and plot_path(plot)
        if imitate:
            require("sklearn", "Imitation")
        with Workers(workers, scheduler=scheduler) as pool:
            trained = training.train(
                seed,
                generations=training.GENERATIONS if generations is None else generations,
                population=population or training.POPULATION,
                teachers=imitate or (),
                strength=strength,
                test_cases=unseen_cases(tracks),
                workers=pool,
                checkpoint=kept,
                plot=picture,
            )
        is_shipped = trained.network == load_network(training.SHIPPED)  # before --out may replace them
        trained.network.save(weights)
        for spent in () if checkpoint else (kept, training.imitation_checkpoint(kept)):
            spent.unlink(missing_ok=True)
        if strength is not None and trained.strength < strength:
            say(f"It did not reach a strength of {strength:g}. Give it more --generations.")
        say(f"Wrote {weights}. Now it races the rule-based driver on unseen tracks.")
        exam = examine(trained.network, range(tracks))
        ratios = {"median": exam.median, "worst": exam.worst}
        result = {
            "weights": str(weights),
            "digest": trained.network.digest,
            "same_as_shipped": is_shipped,
            "generations": trained.generations,
            "strength": round(trained.strength, 4),
            "laps": exam.laps,
            "laps_finished": exam.laps_finished,
            "time_over_rule_based": {
                name: round(ratio, 3) if math.isfinite(ratio) else None for name, ratio in ratios.items()
            },
        }
        print_result(as_json(result) if json else summary(result), results)
