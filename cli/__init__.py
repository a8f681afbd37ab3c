"""The `rabble` command. Each subcommand is a module, and imports the engine only when it runs."""

__all__ = ["main"]


def main() -> None:
    """Run the command line on `sys.argv`, and exit."""
    # Imported late, so that `python -m rabble.cli` can first take the working directory off the path.
    from rabble.cli.exits import clean_exits
    from rabble.cli.output import open_missing_streams

    open_missing_streams()
    with clean_exits():
        from rabble.cli.root import rabble

        rabble(prog_name="rabble")
