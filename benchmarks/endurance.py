"""Ten minutes at full speed: does memory stay flat in the kernel and in the browser?"""

from browser import chromium, driving
from measure import report, sized


def main():
    with driving.app_server() as server, chromium() as page:
        faults = driving.watch(page)
        page.goto(f"{server.url}?dataset=circle&goal=none&max_epochs=none&speed=max")
        (screen := driving.Screen(page)).press("Train")
        tools, readings = page.context.new_cdp_session(page), []
        for minutes in (2, 8):
            page.wait_for_timeout(minutes * sized(60_000, quick=100))
            tools.send("HeapProfiler.collectGarbage")
            heap = tools.send("Runtime.getHeapUsage")["usedSize"]
            readings.append((server.kernels()[0].memory_info().rss / 1e6, heap / 1e6))
        screen.pause()
        assert not faults
        for what, (early, late) in zip(("Kernel", "Browser heap"), zip(*readings)):
            detail = f"{early:.0f} to {late:.0f} MB; {screen.epoch:,} epochs"
            report(f"{what}: growth from minute 2 to 10", late - early, "MB", detail=detail)


if __name__ == "__main__":
    main()
