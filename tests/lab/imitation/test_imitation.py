import numpy as np
import pytest
from sklearn.metrics import accuracy_score, r2_score
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler

from rabble.engine import InvalidValueError
from rabble.lab.imitation import fitting, imitate, score
from rabble.lab.imitation.cases import checked_cases, split
from rabble.systems.neural import Network

PLAIN = np.random.default_rng(0).normal(size=(500, 2))
INPUTS = np.column_stack([PLAIN * [300, 0.01] + [1000, 0], np.full(500, 7)])
AMOUNTS = np.column_stack([50 * np.tanh(PLAIN[:, 0]) + 200, PLAIN.sum(axis=1) / 1000])
PICKS = np.array(["left", "on", "right"])[np.digitize(PLAIN.sum(axis=1), [-0.7, 0.7])]
QUICK = {"hidden": [8], "learning_rate": 0.05, "progress": False}


@pytest.fixture(autouse=True)
def short_rounds(monkeypatch):
    monkeypatch.setattr(fitting, "_STEPS", 30)


@pytest.fixture
def models(monkeypatch):
    made, run = [], fitting.Fit.run
    monkeypatch.setattr(fitting.Fit, "run", lambda fit, number: (made.append(fit.model), run(fit, number)))
    return made


@pytest.mark.parametrize(("activation", "columns"), [("tanh", 2), ("relu", 1), ("sigmoid", 2), ("linear", 1)])
def test_amounts_are_scikit_learns_own_with_the_scaling_folded_in(models, activation, columns):
    wanted = AMOUNTS[:, :columns]
    network = imitate(INPUTS, wanted, activation=activation, rounds=1, held_out=(INPUTS, wanted), **QUICK)
    theirs = models[0].predict(StandardScaler().fit_transform(INPUTS)).reshape(wanted.shape)
    ours = StandardScaler().fit(wanted).transform(network(INPUTS).astype(float))
    np.testing.assert_allclose(ours, theirs, atol=2e-5)
    assert score(network, INPUTS, wanted) == pytest.approx(r2_score(wanted, network(INPUTS)))
    assert np.array_equal(network(INPUTS + np.array([0, 0, 99])), network(INPUTS))  # it never varied


@pytest.mark.parametrize("picks", [PICKS, np.where(PICKS == "on", "left", PICKS)], ids=["three", "two"])
def test_picks_are_scikit_learns_own_in_the_order_of_the_names(models, picks):
    names = ["right", "never", "on", "left"]
    network = imitate(INPUTS, picks, output_names=names, rounds=1, held_out=(INPUTS, picks), **QUICK)
    theirs = np.zeros((500, 4))
    theirs[:, models[0].classes_] = models[0].predict_proba(StandardScaler().fit_transform(INPUTS))
    np.testing.assert_allclose(network(INPUTS), theirs, atol=2e-5)
    assert (
        score(network, INPUTS, picks) == accuracy_score(picks, np.array(names)[theirs.argmax(axis=1)]) > 0.9
    )


def test_it_stops_at_a_score_on_unseen_cases_shows_progress_and_plots(tmp_path, capsys):
    rounds, settings = [], QUICK | {"progress": True, "plot": tmp_path / "curve.svg"}
    network = imitate(INPUTS[:400], AMOUNTS[:400], stop_at=0.99, on_round=rounds.append, **settings)
    assert 1 < len(rounds) < 20 and rounds[-2].unseen < 0.99 <= rounds[-1].unseen
    assert score(network, INPUTS[400:], AMOUNTS[400:]) > 0.98
    assert f"{len(rounds)} of 20" in capsys.readouterr().err
    assert "held-out cases" in (tmp_path / "curve.svg").read_text()


def test_held_out_cases_are_whole_stretches_that_are_never_learned_from():
    learned, unseen = split(checked_cases("", np.arange(1000), np.arange(1000)), 0.2, seed=1)
    assert sorted([*learned.inputs[:, 0], *unseen.inputs[:, 0]]) == list(range(1000))
    assert len(unseen) == 200 and len(np.unique(unseen.inputs // 20)) == 10


def test_a_test_of_ones_own_picks_the_best_round():
    marks, rounds = iter([1, 5, 2]), []
    best = imitate(INPUTS, PICKS, rounds=3, test=lambda network: next(marks), on_round=rounds.append, **QUICK)
    assert best == rounds[1].network != rounds[2].network and best.output_names == ("left", "on", "right")


@pytest.mark.parametrize("outputs", [AMOUNTS, PICKS], ids=["amounts", "picks"])
def test_a_resumed_fit_ends_as_an_unbroken_one(tmp_path, outputs):
    whole, resumed, path = [], [], tmp_path / "fit.npz"
    best = imitate(INPUTS, outputs, rounds=4, on_round=whole.append, **QUICK)
    imitate(INPUTS, outputs, rounds=2, checkpoint=path, **QUICK)
    for _ in range(2):
        assert imitate(INPUTS, outputs, rounds=4, checkpoint=path, on_round=resumed.append, **QUICK) == best
    assert resumed == whole[2:]


def test_an_interrupted_fit_leaves_its_curve_and_says_when_it_resumes(tmp_path, capsys):
    def interrupt(_):
        raise KeyboardInterrupt

    settings = QUICK | {"checkpoint": tmp_path / "fit.npz", "rounds": 2, "progress": True}
    with pytest.raises(KeyboardInterrupt):
        imitate(INPUTS, AMOUNTS, on_round=interrupt, plot=tmp_path / "curve.svg", **settings)
    assert "held-out cases" in (tmp_path / "curve.svg").read_text()
    imitate(INPUTS, AMOUNTS, **settings)
    assert "Resuming after round 1" in capsys.readouterr().err


def test_a_checkpoint_of_other_work_is_refused_and_kept(tmp_path):
    path = tmp_path / "fit.npz"
    imitate(INPUTS, AMOUNTS, rounds=1, checkpoint=path, **QUICK)
    content = path.read_bytes()
    for words, inputs, change in (("other cases", -INPUTS, {}), ("another seed", INPUTS, {"seed": 1})):
        with pytest.raises(InvalidValueError, match=f"fit.npz.*{words}"):
            imitate(inputs, AMOUNTS, checkpoint=path, **QUICK, **change)
    assert path.read_bytes() == content
    for words, spoil in (
        ("cut short", lambda: path.write_bytes(content[:99])),
        ("not a checkpoint", lambda: Network.random([1, 1]).save(path)),
    ):
        spoil()
        with pytest.raises(InvalidValueError, match=words):
            imitate(INPUTS, AMOUNTS, checkpoint=path, **QUICK)


def test_ctrl_c_is_not_swallowed(monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(MLPRegressor, "_backprop", interrupted)
    with pytest.raises(KeyboardInterrupt):
        imitate(INPUTS, AMOUNTS, **QUICK)


@pytest.mark.parametrize(
    ("words", "change"),
    [
        ("500 rows of inputs and 3 of outputs", {"outputs": [1, 2, 3]}),
        (r"inputs\[1\] is inf", {"inputs": [0, np.inf]}),
        ("no choice to learn", {"outputs": ["on"] * 500}),
        ("no output is named 'on'", {"outputs": PICKS, "output_names": ["left", "right"]}),
        ("as hidden", {"hidden": 8}),
        ("as held_out", {"held_out": 1}),
        ("other inputs or outputs", {"held_out": (INPUTS, PICKS)}),
        ("perfect score is 1", {"stop_at": 95}),
        ("as rounds", {"rounds": 0}),
        ("finite number", {"test": lambda network: None}),
        ("learning_rate", {"learning_rate": 1e300, "activation": "relu"}),
        ("learning_rate", {"learning_rate": 1e30, "activation": "relu"}),
        ("Cannot write the plot", {"plot": "curve.doc"}),
    ],
)
def test_a_mistake_is_named(words, change):
    with pytest.raises(InvalidValueError, match=words):
        imitate(**{"inputs": INPUTS, "outputs": AMOUNTS, **QUICK, **change})
