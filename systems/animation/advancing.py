"""The kernels for one layer: choose each unit's clip, move its playhead, and pick what it shows."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.engine.kernels import inlined, lean_kernel

NO_CLIP, FROM_ANY = -1, -2
ALWAYS, NEVER = -1, -2
SOON = 1e-9  # seconds: a frame that is due this soon is due now, whatever the rounding


def _record(whole: str = "", real: str = "", flags: str = "") -> np.dtype[Any]:
    kinds = ((whole, np.int64), (real, np.float64), (flags, np.bool_))
    return np.dtype([(name, kind) for names, kind in kinds for name in names.split()], align=True)


PART = _record("first end first_link end_link start", flags="is_graph kept")
LINK = _record("source to question", "fade", "at_end")
FRAME = _record("image marks", "end")  # the clip's events up to and with this frame, and its time by then
CLIP = _record(
    "code question first_frame frames first_mark marks",
    "length stride fade gap farthest path_start",
    "loop aims immobile strikes moves bends finishes staggered",
)
# What a tick did to one unit. `old` ran from `began` to `until`, which counts on through loops, and passed
# `passed` events from its `first_passed`. Then `clip` plays, from its start if `entered`.
REPORT = _record("old first_passed passed clip", "began until fade", "ended entered under_way")

Records = NDArray[Any]
Mask = NDArray[np.bool_]
Codes = NDArray[np.int32]
Longs = NDArray[np.int64]
Doubles = NDArray[np.float64]


@inlined
def _find(clips: Records, part: Any, code: int) -> int:
    found = NO_CLIP
    for clip in range(part.first, part.end):
        if clips[clip].code == code:
            found = clip
    return found


@inlined
def _holds(answers: Mask, question: int, place: int) -> bool:
    return bool(answers[question, place]) if question >= 0 else question == ALWAYS


@lean_kernel
def advance(
    rows: Longs,
    ids: Longs,
    rigs: Longs,
    answers: Mask,
    body: Records,
    parts: Records,
    clips: Records,
    links: Records,
    frames: Records,
    tick: int,
    dt: float,
    rate: Doubles,
    speed: Doubles,
    present: Mask,
    playing: Codes,
    since: Longs,
    begun: Mask,
    time: Doubles,
    frame: Longs,
    ended: Mask,
    cue: Codes,
    stopping: Mask,
    cued: Mask,
    finished: Codes,
    reports: Records,
) -> None:
    """`body` is the full body's report, and `reports` starts as zeros."""
    nothing = clips[NO_CLIP].code
    for place in range(len(rows)):
        row, part, report = rows[place], parts[rigs[place]], reports[place]
        report.old = report.clip = NO_CLIP
        if not present[row]:
            continue
        old = _find(clips, part, playing[row]) if begun[row] else NO_CLIP
        clip = clips[old]
        step = speed[row] * dt * clip.length / clip.stride if clip.stride else rate[row] * dt
        at_end = time[row] + step + SOON >= clip.length
        over = at_end and not clip.loop
        wanted = _find(clips, part, cue[row])
        covered = body[place].clip != NO_CLIP and not part.kept
        lost = not begun[row] or (old == NO_CLIP and playing[row] != nothing)

        new, restart, fade = NO_CLIP, False, -1.0
        if covered:
            fade = body[place].fade
        elif not part.is_graph:
            end = part.end
            if wanted != NO_CLIP:
                new = end = wanted
            elif old != NO_CLIP and (cued[row] or clip.finishes) and not (over or stopping[row]):
                new = end = old
            for earlier in range(part.first, end):
                if _holds(answers, clips[earlier].question, place):
                    new = earlier
                    break
            restart = wanted != NO_CLIP and new == wanted
        elif wanted != NO_CLIP:
            new, restart = wanted, True
        elif stopping[row]:
            new, restart = part.start, True
        else:
            here = part.start if lost else old
            new = part.start if cued[row] and over else here
            for index in range(part.first_link, part.end_link):
                link = links[index]
                leaves = link.source == here or (link.source == FROM_ANY and link.to != here)
                due = not link.at_end or (at_end and not lost)
                if leaves and due and _holds(answers, link.question, place):
                    new, restart, fade = link.to, True, link.fade
                    break
        changed = restart or new != old or (lost and playing[row] != nothing)

        # A clip that is cut short gets no more time, so it reaches no frame that is never shown.
        forced = covered or wanted != NO_CLIP or stopping[row]
        if old != NO_CLIP and (not changed or (at_end and not forced)):
            began = min(time[row], clip.length)
            until = began + step if clip.loop and not changed else min(began + step, clip.length)
            passes = int((until + SOON) / clip.length) if clip.loop and not changed else 0
            was = min(frame[row], clip.frames - 1)
            now, time[row] = 0 if passes else was, until - passes * clip.length
            while now < clip.frames - 1 and frames[clip.first_frame + now].end <= time[row] + SOON:
                now += 1
            frame[row] = now
            report.old, report.began, report.until = old, began, until
            report.first_passed = frames[clip.first_frame + was].marks
            report.passed = passes * clip.marks + frames[clip.first_frame + now].marks - report.first_passed
            if over:
                report.ended, ended[row] = not ended[row], True
            if cued[row] and (over or (changed and part.is_graph)):
                finished[row], cued[row] = clip.code, False

        if changed:
            clip = clips[new]
            cued[row] = wanted != NO_CLIP and new == wanted
            playing[row], since[row], ended[row], frame[row], time[row] = clip.code, tick, False, 0, 0.0
            # Loops begin at a frame set by the id, so that an army does not march in lockstep.
            if clip.staggered and not (part.is_graph or cued[row]) and ids[row] % clip.frames:
                frame[row] = ids[row] % clip.frames
                time[row] = frames[clip.first_frame + frame[row] - 1].end
            if body[place].entered and not part.kept:
                fade = body[place].fade
            report.entered = True
            report.fade = fade if fade >= 0 else clips[old if new == NO_CLIP else new].fade
        elif stopping[row]:
            cued[row] = False
        report.clip, report.under_way = new, new != NO_CLIP and not ended[row]
        begun[row], cue[row], stopping[row] = not covered, nothing, False


@lean_kernel
def show(
    rows: Longs,
    reports: Records,
    clips: Records,
    frames: Records,
    dt: float,
    twist: float,
    may_fade: Mask,
    armed: Mask,
    aim: NDArray[np.float32],
    facing: NDArray[np.float32],
    present: Mask,
    frame: Longs,
    new_image: Codes,
    old_image: Codes,
    fade: Doubles,
    faded: Doubles,
    image: Codes,
    angle: NDArray[np.float32],
) -> None:
    """A layer in mid-fade is blank, since two other sprites draw it."""
    nothing = clips[NO_CLIP].code
    for place in range(len(rows)):
        row, report = rows[place], reports[place]
        if not present[row]:
            continue
        clip = clips[report.clip]
        if report.entered:
            if faded[row] >= 0.5:  # of a fade that is cut short, the stronger picture fades out
                old_image[row] = new_image[row]
            fade[row], faded[row] = report.fade if may_fade[row] else 0.0, 0.0
        faded[row] = faded[row] + dt / fade[row] if fade[row] * (1 - faded[row]) > dt + SOON else 1.0
        new_image[row] = nothing if report.clip == NO_CLIP else frames[clip.first_frame + frame[row]].image
        image[row] = new_image[row] if faded[row] == 1 else nothing
        if report.clip != NO_CLIP:
            turn = (aim[row] - facing[row] if clip.aims and armed[row] else 0.0) - angle[row]
            turn -= math.tau * math.floor(turn / math.tau + 0.5)
            twisted = angle[row] + max(-twist, min(turn, twist))
            angle[row] = twisted - math.tau * math.floor(twisted / math.tau + 0.5)
