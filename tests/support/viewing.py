"""A Lab as the page meets it, without a browser."""

from dataclasses import replace

from backprop_lab.ui.shared.web_widget import widgets_in
from backprop_lab.ui.shell.workbench import new_viewer


def inside(lab):
    """For the moves that only the page makes, such as a tick."""
    return lab._experiment


def described(panel, lab, **view):
    """What a panel says of a Lab, after as many frames as it needs."""
    view = replace(new_viewer(inside(lab), (), None, "epoch", False).view, **view)
    description = panel(lab.snapshot, view)
    while getattr(description, "unfinished", False):
        description = panel(lab.snapshot, view)
    return description


def sent(workbench, script):
    """The state that the page has of the one widget that this script draws."""
    (widget,) = [
        w for w in widgets_in(workbench) if f"bl-{script}" in getattr(w, "_dom_classes", ())
    ]
    return widget.state


def said(workbench):
    """The strip's main line."""
    return next(line for line in sent(workbench, "strip")["lines"] if line["tone"] != "prompt")


def run_frames(workbench):
    """For as long as the page would ask for them."""
    while sent(workbench, "clock")["awake"]:
        workbench.answer("tick", [0])
