"""The line of progress, and the plot."""

import re
import types

import pytest

from rabble.engine import InvalidValueError
from rabble.lab import progress
from rabble.lab.progress import Progress, plot_curves, plot_path


def test_a_log_gets_a_plain_line_every_ten_seconds_and_earlier_work_is_no_speed(monkeypatch, capsys):
    clock = types.SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr(progress, "time", clock)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    now = 0
    with Progress("Fitting", 120, done=100) as bar:
        for now in range(1, 21):
            bar.update(100 + now, loss=1 / now, held_out=None)
    assert capsys.readouterr().err.splitlines() == [
        "Fitting: 110 of 120 in 0:00:10, 0:00:10 left, loss 0.1",
        "Fitting: 120 of 120 in 0:00:20, loss 0.05",
    ]


def test_a_terminal_gets_a_bar_and_text_stays_text(monkeypatch, capsys):
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "100"}.items():
        monkeypatch.setenv(name, value)
    with Progress("[/red]", 4) as bar:
        bar.update(3, side="[/blue]")
        bar.note("[bold]:smile:")
    shown = capsys.readouterr().err
    assert "━" in shown and "[bold]:smile:" in shown
    assert re.search(r"3/4.*side \[/blue\]", shown)


def test_it_can_be_silent(capsys):
    with Progress("Fitting", 2, shown=False) as bar:
        bar.update(2)
        bar.note("Done")
    assert capsys.readouterr() == ("", "")


def test_a_plot_keeps_its_text_and_passes_over_gaps(tmp_path):
    curves = {"_cost in $ or \\frac$": ([1, 2, 3], [1, float("nan"), -float("inf")])}
    plot_curves(tmp_path / "a.svg", curves, x_label="round", y_label="loss", target=2)
    assert "_cost in $ or \\frac$" in (tmp_path / "a.svg").read_text(encoding="utf-8")
    with pytest.raises(InvalidValueError, match="there is no folder"):
        plot_path(tmp_path / "missing" / "a.png")
