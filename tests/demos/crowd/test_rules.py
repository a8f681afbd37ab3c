from rabble.components import Steering
from rabble.demos import crowd
from rabble.demos.crowd.scenes import RADIUS, SPEED
from rabble.systems.rules import archetype


def test_the_walker_is_the_body_that_the_scenes_are_laid_out_and_benchmarked_for():
    with crowd.build() as app:
        assert archetype(app.world, "walker").get(Steering) == Steering(radius=RADIUS, max_speed=SPEED)


def test_a_scene_plays_by_other_rules(tmp_path):
    (tmp_path / "mine.yaml").write_text("archetypes: {walker: {components: {Steering: {max_speed: 5}}}}")
    with crowd.build(rules=tmp_path / "mine.yaml") as app:
        assert set(app.world.query(Steering)[Steering.max_speed]) == {5}
