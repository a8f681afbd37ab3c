"""One layer's clips and links in every rig, as arrays."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rabble.components import AnimationLayer, FullBody
from rabble.engine import World
from rabble.systems.animation import advancing
from rabble.systems.animation.advancing import ALWAYS, FROM_ANY, NEVER, NO_CLIP
from rabble.systems.animation.clips import Clip
from rabble.systems.animation.playheads import companions
from rabble.systems.animation.rigs import ANY, NOTHING, Rig
from rabble.systems.callbacks import AnyQuestion

Records: TypeAlias = NDArray[Any]


class LayerTable:
    """`parts` has a record for each rig. The last of `clips` is blank, so `NO_CLIP` can index it."""

    def __init__(
        self, world: World, layer: type[AnimationLayer], rigs: list[Rig], questions: list[AnyQuestion]
    ) -> None:
        self.layer, self.companions = layer, companions(layer)
        self._questions = questions
        owned = [(rig, clip) for rig in rigs for clip in rig.layers.get(layer, ())]
        clips = [clip for _, clip in owned]
        self.names = np.array([*(clip.name for clip in clips), NOTHING], object)
        self.fades = np.array([rig._fades and layer in rig.layers for rig in rigs])
        self._tabulate_rigs(rigs)
        self.clips: Records = np.zeros(len(clips) + 1, advancing.CLIP)
        self.frames: Records = np.zeros(sum(len(clip._images) for clip in clips), advancing.FRAME)
        self.mark_names = np.array([name for clip in clips for _, name, _ in clip._marks], object)
        self.mark_is_blow = np.array([blow for clip in clips for _, _, blow in clip._marks], np.bool_)
        first_frame = first_mark = 0
        for record, (rig, clip) in zip(self.clips, owned, strict=False):
            frames = self.frames[first_frame : first_frame + len(clip._images)]
            frames["image"] = [world.code(image) for image in clip._images]
            frames["end"] = np.cumsum(clip._seconds)
            frames["marks"] = [sum(mark[0] <= frame for mark in clip._marks) for frame in range(len(frames))]
            record["code"], record["length"] = world.code(clip.name), frames["end"][-1]
            record["first_frame"], record["frames"] = first_frame, len(frames)
            record["first_mark"], record["marks"] = first_mark, len(clip._marks)
            self._describe(record, rig, clip)
            first_frame, first_mark = first_frame + len(frames), first_mark + len(clip._marks)
        self.clips["code"][NO_CLIP] = world.code(NOTHING)
        self.has_motion = bool(self.clips["moves"].any())
        self._tabulate_paths(clips)

    def _question(self, when: AnyQuestion | None) -> int:
        return ALWAYS if when is None else self._questions.index(when)

    def _describe(self, record: Any, rig: Rig, clip: Clip) -> None:
        record["question"] = NEVER if rig._waits(self.layer, clip) else self._question(clip.when)
        record["loop"], record["aims"], record["immobile"] = clip.loop, clip.aims, clip.immobile
        record["strikes"], record["moves"] = clip._strikes, bool(clip._steps)
        record["stride"], record["gap"] = clip.stride or 0, clip.gap
        record["fade"] = rig.fade if clip.fade is None else clip.fade
        record["finishes"] = not clip.loop and (self.layer is FullBody or clip._strikes or bool(clip._steps))
        record["staggered"] = clip.loop and not (clip._marks or clip._steps)
        record["bends"] = clip.bend is not None
        record["farthest"] = sum(np.hypot(*step) for step in clip._steps) + (clip.bend or 0)

    def _tabulate_rigs(self, rigs: list[Rig]) -> None:
        self.parts: Records = np.zeros(len(rigs), advancing.PART)
        self.places: list[dict[str, int]] = []  # of each rig's clips, by name
        links: list[tuple[int, int, int, float, bool]] = []
        first = 0
        for part, rig in zip(self.parts, rigs, strict=True):
            own = {clip.name: first + place for place, clip in enumerate(rig.layers.get(self.layer, ()))}
            self.places.append(own)
            part["first"], part["end"], part["first_link"] = first, first + len(own), len(links)
            part["kept"] = self.layer is FullBody or self.layer in rig.keep
            if graph := rig.graphs.get(self.layer):
                places = own | {NOTHING: NO_CLIP}
                part["is_graph"], part["start"] = True, places[graph._start_on(self.layer)]
                for link in graph.links:
                    fade = -1 if link.fade is None else link.fade
                    rest = places[link.to], self._question(link.when), fade, link.at_end
                    links += [(FROM_ANY if each == ANY else places[each], *rest) for each in link.source]
            part["end_link"], first = len(links), first + len(own)
        self.links: Records = np.array(links, advancing.LINK)

    def _tabulate_paths(self, clips: list[Clip]) -> None:
        """Each clip's way ahead, to the right and in all, on one line of time with gaps between clips."""
        times, paths, start = [np.zeros(0)], [np.zeros((0, 3))], 0.0
        for record, clip in zip(self.clips, clips, strict=False):
            if clip._steps:
                record["path_start"] = start
                times.append(start + np.cumsum([0, *clip._seconds]))
                paths.append(np.cumsum([(0, 0, 0), *((*step, np.hypot(*step)) for step in clip._steps)], 0))
                start = times[-1][-1] + 1
        self._times, self._paths = np.concatenate(times), np.concatenate(paths).T.copy()

    def path_at(self, clips: Records, time: NDArray[np.float64]) -> NDArray[np.float64]:
        """Rows of ahead, right and the length of the way, at this time of each clip."""
        when = clips["path_start"] + time.clip(0, clips["length"])
        return np.array([np.interp(when, self._times, path) for path in self._paths])
