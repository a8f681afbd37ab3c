"""What the tests of traces share."""

from rabble.engine import Column, Component, column


class Mood(Component):
    angry: Column[bool] = column(False)
    tired: Column[bool] = column(False)
    hunger: Column[float] = column(0.0)


def angry(world, units):
    return units[Mood.angry]


def tired(unit):
    return unit[Mood.tired]


def lines(trace):
    return [str(each) for each in trace.decisions]


def refusals(trace):
    return [str(each) for each in trace.why_not()]
