import math

import moderngl
import numpy as np
import pytest

from rabble.components import Facing, Faction, Legs, Position, Sprite, Steering, Torso
from rabble.engine import App, Column, NotFoundError, column
from rabble.engine.graphics import Atlas, Camera, Canvas, context, rgba
from rabble.engine.graphics.frames import draw_frame
from rabble.systems.rendering import Terrain, drawn_positions, rendering_plugin

pytestmark = pytest.mark.gl

RED, GREEN, BLUE = 0xFF0000FF, 0x00FF00FF, 0x0000FFFF
EMPTY = (20, 22, 28)


class Shadow(Sprite):
    layer: Column[int] = column(-1)
    scale: Column[float] = column(3.0)


def new_app():
    """200 x 100 pixels, ten to a unit. "hand" is a bar that reaches 2 units along +x."""
    app = App()
    app.add_plugins(rendering_plugin)
    app.world.resource(Terrain).use([])
    app.world.resource(Camera).fit((0, 0, 20, 10))
    app.world.resource(Atlas).add("hand", np.full((4, 20, 3), 255, np.uint8), 10, pivot=(0, 0.5))
    return app


@pytest.fixture
def app():
    with new_app() as app:
        yield app


def frame(app, blend=1.0):
    return np.asarray(draw_frame(app, context.current_renderer(), (200, 100), blend).image())


def middle(pixels, color=0xFFFFFFFF):
    """The centre, in units, of the pixels of this colour."""
    ys, xs = (pixels == tuple(color.to_bytes(4)[:3])).all(axis=2).nonzero()
    assert len(xs)
    return pytest.approx(((xs.mean() + 0.5) / 10, (ys.mean() + 0.5) / 10), abs=0.06)


def test_every_sprite_of_an_entity_is_drawn_by_layer_in_one_call(app, monkeypatch):
    looks = Torso("square", 1, RED), Shadow("square", tint=BLUE), Legs("square", 2, GREEN)
    app.world.spawn(Position(5, 5), *looks)
    app.world.spawn(Position(15, 5), Steering())
    calls, render = [], moderngl.VertexArray.render
    monkeypatch.setattr(moderngl.VertexArray, "render", lambda *a, **k: (calls.append(k), render(*a, **k)))
    assert frame(app)[50, [50, 57, 62, 67]].tolist() == [[255, 0, 0], [0, 255, 0], [0, 0, 255], list(EMPTY)]
    assert calls == [{"instances": 4}]


@pytest.mark.parametrize(
    ("facing", "angle", "turns", "expected"),
    [(None, 0, True, (6, 5)), (1, 0, True, (5, 6)), (1, 1, True, (4, 5)), (1, -1, False, (5, 4))],
)
def test_rotation_is_facing_when_it_turns_plus_its_own_angle(app, facing, angle, turns, expected):
    unit = app.world.spawn(Position(5, 5), Facing(2), Sprite("hand", angle=angle * math.pi / 2, turns=turns))
    if facing is None:
        app.world.remove(unit, Facing)
    else:
        app.world.get(unit, Facing).angle = facing * math.pi / 2
    assert middle(frame(app)) == expected


def test_a_random_scene_equals_its_sprites_drawn_one_by_one_with_no_culling(app):
    rng, count = np.random.default_rng(3), 300
    units = app.world.spawn_batch(count, Facing(), Sprite(), Torso())
    units[Position.xy], units[Facing.angle] = rng.uniform(-12, 30, (count, 2)), rng.uniform(-7, 7, count)
    for kind in (Sprite, Torso):
        units[kind.image] = rng.choice(["hand", "triangle", "ring", ""], count)
        units[kind.scale], units[kind.angle] = rng.uniform(0, 4, (2, count))
        units[kind.tint], units[kind.turns] = rgba(*rng.integers(0, 256, (4, count))), rng.random(count) < 0.5
        units[kind.layer] = rng.choice([-32768, -1, 0, 5, 32767], count)
    app.world.despawn(units.ids[::7])
    sprites = [(app.world.get(unit, kind), unit) for kind in (Sprite, Torso) for unit in units.alive()]

    def one_by_one(world, canvas):
        canvas._on_screen = lambda x, y, reach: np.asarray(True)
        for sprite, unit in sorted(sprites, key=lambda pair: pair[0].layer):
            if sprite.image:
                angle = sprite.angle + sprite.turns * app.world.get(unit, Facing).angle
                xy = app.world.get(unit, Position).xy
                canvas.sprites(sprite.image, xy, angle=angle, scale=sprite.scale, tint=sprite.tint)

    with new_app() as plain:
        plain.add_draw(one_by_one)
        expected = frame(plain)
    assert (expected != EMPTY).any(axis=2).mean() > 0.5
    assert (np.abs(frame(app).astype(int) - expected) > 3).mean() < 0.001


def test_sprites_off_screen_never_reach_the_renderer(app):
    units = app.world.spawn_batch(1000, Position(y=5), Sprite("square"))
    units[Position.x] = np.arange(1000) - 500
    camera = app.world.resource(Camera)
    camera.viewport = 200, 100
    canvas = Canvas(app.world.resource(Atlas), camera)
    for draw in app.draws:
        draw(app.world, canvas)
    assert [len(part) for step in canvas._steps for part in step.parts] == [21]


def test_an_unknown_image_names_the_entity_and_can_be_added_afterwards(app):
    app.world.spawn(Legs("circle", scale=0))
    unit = app.world.spawn(Position(5, 5), Legs("hnad"))
    with pytest.raises(NotFoundError, match=rf"Legs\.image of entity {unit}: .*'hnad'.*'hand'"):
        frame(app)
    app.world.resource(Atlas).add("hnad", np.full((32, 32, 3), 255, np.uint8))
    assert middle(frame(app)) == (5, 5)


def test_sprites_follow_changes_of_image_and_of_components(app):
    unit = app.world.spawn(Position(5, 5), Sprite("square"))
    assert middle(frame(app)) == (5, 5)
    app.world.get(unit, Sprite).image = "hand"
    assert middle(frame(app)) == (6, 5)
    app.world.remove(unit, Position)
    assert (frame(app) == EMPTY).all()


def test_a_body_with_no_sprite_is_a_disc_of_its_radius_and_faction(app):
    names = ["red", "blue", "orcs", "elves", "dwarves", None]
    for number, name in enumerate(names):
        side = [Faction(name)] if name else []
        app.world.spawn(Position(2 + 3 * number, 2), Steering(radius=1), *side)
    app.world.spawn(Position(5, 7), Steering(radius=2), Sprite(""))
    pixels = frame(app)
    colors = pixels[20, 20:171:30]
    assert (colors[0].argmax(), colors[1].argmax()) == (0, 2)
    assert len(np.unique(colors // 16, axis=0)) == 6
    assert (pixels != EMPTY).any(axis=2).sum() == pytest.approx(6 * math.pi * 100, rel=0.15)


def test_a_body_still_shows_from_far_away(app):
    app.world.resource(Camera).fit((0, 0, 2000, 1000))
    app.world.spawn(Position(500, 500), Steering())
    assert (frame(app)[:, :, 0] > 120).sum() >= 4


class TestBetweenTicks:
    @pytest.fixture
    def unit(self, app):
        def walk(world, dt):
            world.query(Sprite)[Position.x] += 2

        app.add_system(walk)
        unit = app.world.spawn(Position(2, 5), Sprite("square"))
        frame(app, 0)
        return unit

    def test_a_sprite_glides_and_overlays_go_with_it(self, app, unit):
        app.add_draw(
            lambda world, canvas: canvas.circle(
                drawn_positions(world, canvas, world.query(Sprite)) - (0, 2), 0.5, RED
            )
        )
        app.step(3)
        checksum = app.checksum()
        for blend in (0, 0.25, 0.5, 1):
            pixels = frame(app, blend)
            assert (middle(pixels), middle(pixels, RED)) == ((6 + 2 * blend, 5), (6 + 2 * blend, 3))
        assert app.checksum() == checksum

    def test_it_still_glides_when_the_rows_are_compacted(self, app, unit):
        later = app.world.spawn(Position(10, 2), Sprite("square", tint=RED))
        app.step()
        app.world.despawn(unit)
        app.step()
        row = app.world.rows(later)
        app.world.spawn_batch(5000, Position())
        assert app.world.rows(later) != row
        assert middle(frame(app, 0.5), RED) == (13, 2)

    def test_newcomers_and_teleports_appear_where_they_are(self, app, unit):
        app.step()
        app.world.get(unit, Position).x = 15
        app.world.spawn(Position(1, 1), Sprite("square", tint=RED))
        pixels = frame(app, 0.5)
        assert (middle(pixels), middle(pixels, RED)) == ((15, 5), (1, 1))

    def test_facing_turns_the_short_way(self, app):
        unit = app.world.spawn(Position(5, 5), Facing(math.pi - 0.5), Sprite("hand"))
        app.add_system(lambda world, dt: setattr(world.get(unit, Facing), "angle", 0.5 - math.pi))
        frame(app, 0)
        app.step()
        assert middle(frame(app, 0.5)) == (4, 5)

    def test_old_ticks_are_not_used_after_a_long_run_with_no_frames(self, app):
        unit = app.world.spawn(Position(5, 5), Sprite("square"))
        frame(app, 0)
        app.step(1000)
        app.world.get(unit, Position).x = 7
        assert middle(frame(app, 0)) == (7, 5)


def test_drawing_changes_no_checksum():
    def wander(world, dt):
        units = world.query(Position)
        units[Position.xy] += world.rng("wander").normal(0, 0.2, (len(units), 2))
        world.despawn(units.ids[:3])
        world.spawn_batch(20, Position(5, 5), Steering(), Faction("red"))
        world.spawn(Legs("ring"))

    with App() as bare, new_app() as drawn:
        for each in (bare, drawn):
            each.add_system(wander)
        for _ in range(30):
            bare.step()
            drawn.step()
            assert (frame(drawn, 0.3) != EMPTY).any()
            assert drawn.checksum() == bare.checksum()


def test_a_sprite_is_left_out_from_further_than_its_least_zoom(app):
    app.world.spawn(Position(5, 5), Sprite("circle", tint=RED, min_zoom=10))
    app.world.spawn(Position(15, 5), Sprite("circle", tint=GREEN, min_zoom=11))
    pixels = frame(app)
    assert middle(pixels, RED) == (5, 5)
    assert tuple(pixels[50, 150]) == EMPTY
