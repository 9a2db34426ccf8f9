"""What a designer would wince at, as far as it can be measured."""

import time
from pathlib import Path

from driving import PATIENCE

FAULTS = Path(__file__).with_suffix(".js").read_text()


def faults_on(screen, *, may_scroll=False, patience=PATIENCE):
    """Those that are still there once the charts have had time to settle."""
    deadline, bench = time.monotonic() + patience, screen.root.element_handle()
    while (faults := screen.page.evaluate(FAULTS, [bench, may_scroll])) and (
        time.monotonic() < deadline
    ):
        screen.page.wait_for_timeout(60)
    return faults
