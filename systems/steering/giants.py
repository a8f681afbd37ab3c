"""Small units leave the lane of a large friend that is overtaking them.

No push moves a unit faster than it can walk, so they have to start before it reaches them.
"""

import numpy as np

from rabble.engine.kernels import lean_kernel
from rabble.systems.steering.neighbours import Floats

# Copies, checked by a test: a kernel's disk cache would miss an edit to an imported constant.
X, Y, RADIUS, WAY_X, WAY_Y, MASS, JAM, KIND = 0, 1, 2, 3, 4, 5, 6, 9
WALKING, OVERBEARING = 1, 4.5

FASTER = 1.1  # than the mean top speed, or there is nobody to overtake
NOTICE = 1.5  # how much sooner a unit starts than it must, since the crowd beside it has to shift too


@lean_kernel
def clear_lanes(
    manners: Floats, limits: Floats, common_radius: float, strip: float, wishes: Floats, detours: Floats
) -> None:
    """Send those ahead of each giant to the side: a walker by its detour, and an idle unit by its wish."""
    for giant in range(len(limits)):
        radius, speed, kind = manners[giant, RADIUS], limits[giant], int(manners[giant, KIND])
        if radius <= common_radius or kind & 3 != WALKING or manners[giant, JAM] == 1:
            continue
        way_x, way_y, span = manners[giant, WAY_X], manners[giant, WAY_Y], 5.0 * radius + strip
        for step in range(-1, 2, 2):
            j = giant + step  # units are in strip order
            while 0 <= j < len(limits) and abs(manners[j, Y] - manners[giant, Y]) < span:
                dx, dy = manners[j, X] - manners[giant, X], manners[j, Y] - manners[giant, Y]
                ahead, offset = dx * way_x + dy * way_y, way_x * dy - way_y * dx
                both = radius + manners[j, RADIUS]
                if (
                    0 < ahead < 5.0 * radius
                    and abs(offset) < both
                    and int(manners[j, KIND]) >> 4 == kind >> 4
                    and speed > FASTER * limits[j] > 0
                    and manners[giant, MASS] > OVERBEARING * manners[j, MASS]
                    and (ahead - both) * limits[j] < NOTICE * (both - abs(offset)) * speed
                ):
                    aside = np.copysign(limits[j], offset)
                    wanted = detours if int(manners[j, KIND]) & 3 == WALKING else wishes
                    wanted[j, 0], wanted[j, 1] = -way_y * aside, way_x * aside
                j += step
