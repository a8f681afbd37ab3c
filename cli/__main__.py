"""`python -m rabble.cli`: the same as the `rabble` command."""

import sys

from rabble.cli import main

if __name__ == "__main__":
    if not sys.flags.safe_path:
        del sys.path[0]  # -m puts the working directory first, where its files would hide installed packages
    main()
