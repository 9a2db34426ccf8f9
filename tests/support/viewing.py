"""These helpers drive a Lab as the page does, but without a browser."""

from dataclasses import replace

from backprop_lab.ui.shell.workbench import new_viewer


def inside(lab):
    """Return the Lab's Experiment, for the moves that only the page makes, such as a tick."""
    return lab._experiment


def described(panel, lab, **view):
    """Return a panel's description of a Lab, after as many frames as it needs."""
    view = replace(new_viewer(inside(lab), (), None, "epoch", False).view, **view)
    description = panel(lab.snapshot, view)
    while getattr(description, "unfinished", False):
        description = panel(lab.snapshot, view)
    return description


def descendants(widget):
    """Yield a widget, its children, their children and so on."""
    yield widget
    for child in getattr(widget, "children", ()):
        yield from descendants(child)


def widget_of(workbench, script):
    """Return the one widget that this script draws."""
    (widget,) = [w for w in descendants(workbench) if f"bl-{script}" in w._dom_classes]
    return widget


def sent(workbench, script):
    """Return the state that the page has for the widget that this script draws."""
    return widget_of(workbench, script).state


def said(workbench):
    """Return the main line of the message bar."""
    return next(line for line in sent(workbench, "strip")["lines"] if line["tone"] != "prompt")


def run_frames(workbench):
    """Run frames for as long as the page would ask for them."""
    while sent(workbench, "clock")["awake"]:
        workbench.answer("tick", [0])
