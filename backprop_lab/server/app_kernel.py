"""The app's kernel: IPython's, started without what a student would wait for and never use."""

import gc
import importlib
import sys
import threading


def main() -> None:
    sys.modules["debugpy"] = None  # type: ignore[assignment]  # so ipykernel finds no debugger
    gc.disable()  # importing makes many objects, and no garbage
    from ipykernel.kernelapp import IPKernelApp

    kernel = IPKernelApp.instance()
    kernel.initialize()
    # Once a kernel has answered, Jupyter waits 0.2 s for it to fall silent. That time is used.
    threading.Thread(target=load_the_page).start()
    kernel.start()


def load_the_page() -> None:
    try:
        importlib.import_module("backprop_lab.page")
    finally:
        gc.freeze()
        gc.enable()


if __name__ == "__main__":
    main()
