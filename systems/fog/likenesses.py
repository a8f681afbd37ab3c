"""How fixed things looked when they passed out of view. It is state, so that a loaded game shows the same."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.components import Facing, Sprite
from rabble.engine import Column, World
from rabble.systems.fog._noting import FIXED, ID, IN_VIEW
from rabble.systems.fog.state import ANGLE, IMAGE, LIKENESS, OWNER, SCALE, Fog, Knowledge


def keep_likenesses(world: World, fog: Fog, known: Knowledge, before: NDArray[np.int64]) -> None:
    """`before` is the facts of the look before this one."""
    kinds = [kind for kind in world.component_types() if issubclass(kind, Sprite)]
    if not kinds:
        return
    facts, old = known.facts, known.likenesses
    unseen = facts[:, ID][facts[:, FIXED] > facts[:, IN_VIEW]]
    was_in_view = before[:, IN_VIEW].take(before[:, ID].searchsorted(unseen)) != 0
    places = unseen.searchsorted(old[:, OWNER]).clip(max=len(unseen) - 1)
    parts = [old[(unseen.take(places) == old[:, OWNER]) & ~was_in_view.take(places)]]
    just_lost, array = world.rows(unseen[was_in_view]), world.array
    just_lost = just_lost[just_lost >= 0]
    for kind in kinds:
        if not len(rows := just_lost[world.present(kind).take(just_lost)]):
            continue
        turned = array(Facing.angle).take(rows) * (
            world.present(Facing).take(rows) & array(kind.turns).take(rows)
        )
        part = np.empty((len(rows), LIKENESS))
        columns: tuple[Column[Any], ...] = (
            kind.scale,
            kind.tint,
            kind.layer,
            kind.angle,
            kind.flip,
            kind.min_zoom,
        )
        for place, column in enumerate(columns, SCALE):
            part[:, place] = array(column).take(rows)
        part[:, OWNER] = world.row_ids.take(rows)
        part[:, ANGLE] += turned
        images = array(kind.image).take(rows)
        for code in dict.fromkeys(images[fog.codes(world).take(images) < 0].tolist()):
            fog.learn(world.names[code])
        part[:, IMAGE] = fog.codes(world).take(images)
        parts.append(part[part[:, IMAGE] != 0])
    known.likenesses = np.concatenate(parts)
