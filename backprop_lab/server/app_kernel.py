"""The process that runs the app for one tab. It is IPython's kernel, set up to start quickly."""

import gc
import importlib
import sys
import threading


def main() -> None:
    # The app needs no debugger, and this entry stops ipykernel from importing one.
    sys.modules["debugpy"] = None  # type: ignore[assignment]
    gc.disable()  # Imports make many objects but no garbage, so collecting would waste time.
    from ipykernel.kernelapp import IPKernelApp

    kernel = IPKernelApp.instance()
    kernel.initialize()
    # Jupyter waits for 0.2 s after a kernel's first answer, so the app is imported meanwhile.
    threading.Thread(target=import_app).start()
    kernel.start()


def import_app() -> None:
    try:
        importlib.import_module("backprop_lab.page")
    finally:
        gc.freeze()
        gc.enable()


if __name__ == "__main__":
    main()
