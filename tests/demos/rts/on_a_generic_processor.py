"""Needs every kernel compiled twice, so only the last stage of .ci/run collects it, by name."""

import numba

from rabble.demos import rts
from tests.demos.rts.repeats import TICKS, fight


def test_the_default_battle_is_the_same_as_with_kernels_for_this_processor():
    assert numba.config.CPU_NAME == "generic", "Run it with NUMBA_CPU_NAME=generic."
    usual = dict.fromkeys(["NUMBA_CPU_NAME", "NUMBA_BOUNDSCHECK", "NUMBA_CACHE_DIR"])
    with rts.build(seed=1) as app:
        app.step(TICKS)
        assert (app.checksum(), rts.count_units(app.world)) == fight(**usual)
