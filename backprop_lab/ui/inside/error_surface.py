"""This chart shows a slice of the error surface over two weights, and the path of training.

The slice is the sum of squared errors (SSE) as those weights vary and the others stay fixed.
"""

import numpy as np

from ...engine.formatting import BLUE, number
from ...engine.network import weight_label
from ...experiment.course import Pair
from ...experiment.measurements import ErrorSlice, states_along
from ...experiment.snapshot import Snapshot
from ..shared.caption import Caption, key
from ..shared.chart import Bitmap, Chart, Dots, Lines, Mark, axis, blank, round_up, work_for_a_frame
from ..shared.colours import INK, tinted
from ..shared.view_state import View
from ..shared.weight_pair import chosen_pair, pair_controls

TITLE = "Error surface"
MOST_PATH_POINTS = 400
LEAST_REACH, ROOM_FOR_PATH = 3.0, 1.25  # the axes run from −reach to reach, a little past the path


class ErrorSurfaceChart:
    """A large problem's slice takes several frames. Meanwhile the previous slice is shown."""

    def __init__(self) -> None:
        self._run = 0  # the number of the timeline
        self._newest: ErrorSlice | None = None  # the slice that is being measured
        self.shown: ErrorSlice | None = None  # the latest slice that has a grid to draw

    def __call__(self, snapshot: Snapshot, view: View) -> Chart:
        pair = chosen_pair("landscape", snapshot, view)
        controls = pair_controls("landscape", snapshot, view)
        states = states_along(snapshot.timeline, snapshot.state, MOST_PATH_POINTS)
        # The path has a row for each weight of the pair, and a column for each state of training.
        path = np.array([[place.within(state.weights) for state in states] for place in pair])
        reach = round_up(max(LEAST_REACH, ROOM_FOR_PATH * np.abs(path).max()))
        newest = self._work_on(snapshot, pair, reach)
        shown = self.shown
        if shown is None:
            return blank(TITLE, "Working it out…", controls, unfinished=True)

        side, low, high = len(shown.heights), shown.heights.min(), shown.heights.max()
        # The square root shows more detail in the valley.
        shades = np.sqrt((shown.heights - low) / (high - low or 1))
        pixels = tinted([BLUE], np.zeros(shades.shape, np.intp), 0.8 * shades)
        edge = shown.reach * side / (side - 1)  # each grid point is the centre of a pixel
        marks: dict[str, Mark] = {
            "surface": Bitmap(pixels, (-edge, edge), (-edge, edge)),
            "path": Lines(path[0], path[1], [INK], 1.5),
            "here": Dots(path[0, -1:], path[1, -1:], [INK], size=70),
        }
        note = "other weights as they are now"
        if shown.state is not snapshot.state:
            epoch = shown.state.updates // snapshot.timeline.per_epoch
            note = f"other weights as at epoch {epoch:,}"
        if not shown.finished:
            note += f"; {side}×{side} points so far"
        # Use as many digits as it takes to tell the lowest value from the highest.
        digits = next((n for n in range(4, 10) if number(low, n) != number(high, n)), 4)
        least, most = number(low, digits), number(high, digits)
        caption = Caption(
            title=TITLE,
            summary=f"Over these two weights the SSE runs from {least} to {most}.",
            legend=[
                key(f"SSE {least}", BLUE, "ring"),
                key(f"SSE {most}", BLUE),
                key("path so far", INK, "line"),
            ],
            note=note,
            controls=controls,
        )
        sizes = snapshot.network.sizes
        x, y = (axis(-reach, reach, f"weight {weight_label(sizes, *place)}") for place in pair)
        unfinished = not newest.finished or newest.state is not snapshot.state
        return Chart(caption, marks, x, y, unfinished=unfinished)

    def _work_on(self, snapshot: Snapshot, pair: Pair, reach: float) -> ErrorSlice:
        """Work on the newest slice. It is not replaced by a later one until it has been shown."""
        newest = self._newest
        if newest is None or snapshot.timeline.number != self._run or newest.chosen != pair:
            newest, self.shown = ErrorSlice(snapshot.plan, snapshot.state, pair, reach), None
        elif newest.state is not snapshot.state and newest is self.shown:
            newest = ErrorSlice(snapshot.plan, snapshot.state, pair, reach)
        work_for_a_frame(newest.work)
        if len(newest.heights):
            self.shown = newest
        self._run, self._newest = snapshot.timeline.number, newest
        return newest
