"""Every collider as kernels see it, with the tree that finds them."""

import numpy as np

from rabble.components import Bullet, Collider, Facing, Position, Steering
from rabble.engine import Batch, NotFoundError, World
from rabble.systems.collisions import _tree
from rabble.systems.collisions._sweeps import SLIDES, Scene, cast
from rabble.systems.collisions._tree import ENTITY, FAMILY, KIND, MASK, PATH, Doubles, Ints
from rabble.systems.collisions.attachments import roots
from rabble.systems.collisions.layers import Layers

NO_WALLS = np.empty((0, 0), np.bool_)
NO_WALLS.flags.writeable = False  # like a grid's, so that each kernel is compiled once


class Collisions:
    """A transient resource: caches, none of which decides a result."""

    def __init__(self) -> None:
        self.layers = Layers()
        self.queried: Space | None = None

    def forget(self) -> None:
        self.layers.forget()
        self.queried = None


def caches(world: World) -> Collisions:
    try:
        return world.resource(Collisions)
    except NotFoundError:
        raise NotFoundError("This needs collisions: call app.add_plugins(collisions_plugin).") from None


def families(world: World, ids: Ints) -> Ints:
    """What is attached together is one family, and a bullet is of its owner's. Kin never meet."""
    ids = roots(world, ids)
    if world.query(Bullet):
        owners = world.gather(Bullet.owner, ids)
        ids = np.where(owners, roots(world, owners), ids)
    return ids


def gather_shapes(world: World, colliders: Batch) -> Doubles:
    shapes, array = np.empty((len(colliders), 9)), world.array
    # fmt: off
    _tree.gather(
        colliders.rows, array(Position.xy), array(Collider.radius), array(Collider.size),
        array(Collider.angle), array(Collider.turns), world.present(Facing), array(Facing.angle),
        world.present(Steering), array(Steering.radius), shapes,
    )
    # fmt: on
    return shapes


def make_probes(starts: Doubles, ends: Doubles, masks: Ints | int, kin: Ints) -> tuple[Doubles, Ints]:
    """The shapes and tags of points that go from `starts` to `ends`."""
    shapes, tags = np.zeros((len(starts), 9)), np.zeros((len(starts), 5), np.int64)
    shapes[:, :2], shapes[:, _tree.FROM_X :], shapes[:, _tree.COS] = ends, starts, 1.0
    tags[:, MASK], tags[:, FAMILY], tags[:, PATH] = masks, kin, -1
    return shapes, tags


def near_to_near(probes: Doubles, chosen: Ints) -> Ints:
    """An order for many searches in which each takes much the same way through the tree as the last."""
    if len(chosen) < 256:
        return chosen
    keys = np.empty(len(chosen), np.int64)
    _tree.make_keys(probes.take(chosen, 0), keys)
    keys.sort()
    return chosen.take(keys & ((1 << _tree.ITEM_BITS) - 1))


class Space:
    """The colliders in id order. It holds until one of them is changed, or any entity is spawned."""

    def __init__(self, world: World) -> None:
        self._layers = layers = caches(world).layers
        self.colliders = colliders = world.query(Collider, Position)
        rows = colliders.rows
        self.shapes = gather_shapes(world, colliders)
        self.is_trigger = world.array(Collider.trigger).take(rows)
        soft = world.present(Steering).take(rows)
        self.tags = tags = np.empty((len(rows), 5), np.int64)
        tags[:, ENTITY], tags[:, FAMILY] = colliders.ids, families(world, colliders.ids)
        tags[:, KIND] = 4 * layers.of_layers(world, colliders, Collider.layer) + 2 * soft + self.is_trigger
        tags[:, MASK] = layers.of_masks(world, colliders, Collider.mask)
        tags[:, PATH] = -1
        self.bends = np.empty((0, SLIDES + 1, 3))
        self._links: Ints | None = None
        self._bounds = np.empty((max(2 * len(rows) - 1, 0), 4))

    def fit(self, pads: Doubles | None = None) -> None:
        """Bring the tree up to date with the shapes, each grown by its pad."""
        if self._links is None:
            self._links = np.empty((len(self._bounds), 3), np.int64)
            if len(self.shapes):
                keys = np.empty(len(self.shapes), np.int64)
                _tree.make_keys(self.shapes, keys)
                keys.sort()
                _tree.link(keys, self._links)
        pads = np.zeros(len(self.shapes)) if pads is None else pads
        _tree.fit(self.shapes, self.tags, self.bends, pads, self._links, self._bounds)

    def scene(self, world: World) -> Scene:
        """For kernels, after `fit`, and after the masks that they will use have been numbered."""
        assert self._links is not None
        walls = NO_WALLS if world.grid is None else world.grid.walls
        return self.shapes, self.tags, self._links, self._bounds, *self._layers.tables(), self.bends, walls

    def cast(self, world: World, probes: Doubles, tags: Ints) -> tuple[Doubles, Ints]:
        """For each probe: the time and normal of its first contact; and a shape's index, WALL or NOTHING."""
        contacts, met = np.empty((len(probes), 3)), np.empty(len(probes), np.int64)
        cast(self.scene(world), probes, tags, near_to_near(probes, np.arange(len(probes))), contacts, met)
        return contacts, met

    def entities(self, indices: Ints) -> Ints:
        """The entity of each shape, and NO_ENTITY for a wall or nothing."""
        ids = np.zeros(len(indices), np.int64)
        ids[indices >= 0] = self.tags[indices[indices >= 0], ENTITY]
        return ids


def space_now(world: World) -> Space:
    """For queries. Any system may have moved anything, so the last tree serves only if all is the same."""
    space, held = Space(world), caches(world)
    last = held.queried
    if (
        last is not None
        and np.array_equal(last.shapes, space.shapes)
        and np.array_equal(last.tags, space.tags)
    ):
        return last
    space.fit()
    held.queried = space
    return space
