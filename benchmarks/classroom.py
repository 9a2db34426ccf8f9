"""Forty students train XOR at once on one `backprop-lab serve`, on loopback.

One is a real browser. The other 39 speak to their kernels as the page does.
"""

import asyncio
import random
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
from browser import FRAMES, LATENCY, chromium, driving
from measure import QUICK, report, sized
from student import Student

STUDENTS = sized(40, quick=2)
ROUNDS = sized(4, quick=1)


async def one_student(student, rng, pauses, rates):
    for _ in range(ROUNDS):
        await student.ask("transport", "reset")
        await student.ask("transport", "play")
        seconds = sized(rng.uniform(4, 8), quick=0.5)
        rates.append(await student.watch(seconds) / seconds)
        began = time.monotonic()
        await student.ask("transport", "pause")
        pauses.append(time.monotonic() - began)
        tones = [line["tone"] for line in student.state("strip")["lines"]]
        assert not student.state("transport")["running"] and "error" not in tones


async def the_class(server, seated):
    began, pauses, rates = time.monotonic(), [], []
    try:
        students = await asyncio.gather(*(Student().enter(server.url) for _ in range(STUDENTS - 1)))
    finally:
        seated.set()
    report("Time to seat 39 who arrive together", time.monotonic() - began, "s")
    await asyncio.gather(
        *(one_student(s, random.Random(k), pauses, rates) for k, s in enumerate(students))
    )
    memory = [kernel.memory_full_info() for kernel in server.kernels()]
    assert len(memory) == STUDENTS
    for student in students:
        if QUICK:
            await student.say_goodbye()
        student.leave()  # With no goodbye, as when a laptop is shut, the server waits for a return.
    return pauses, rates, memory


def main():
    command = [*driving.COMMAND, "serve", "--host", "127.0.0.1", "--port", "0"]
    with driving.running(command) as server, chromium() as page, ThreadPoolExecutor(1) as pool:
        faults, seated = driving.watch(page), Event()
        page.goto(f"{server.url}&goal=none")
        screen = driving.Screen(page)
        others = pool.submit(asyncio.run, the_class(server, seated))
        while not seated.is_set():
            page.wait_for_timeout(100)
        screen.press("Train")
        frames = page.evaluate(FRAMES, sized(10, quick=0.5))[0]
        pause = page.evaluate(
            LATENCY,
            ["press('Pause')", "document.querySelector('.bl-train').textContent === 'Train'"],
        )
        pauses, rates, memory = others.result(timeout=300)
        page.goto("about:blank")
        detail = f"median {np.median(pauses):.2f} s; the browser's {pause / 1000:.2f} s"
        report(
            "Pause with 40 training, 95th percentile",
            np.percentile(pauses, 95),
            "s",
            at_most=1,
            detail=detail,
        )
        report(
            "Frames for each of 40",
            np.median(rates),
            "frames/s",
            detail=f"the browser's {frames:.1f}",
        )
        report("Errors among 40", len(faults), "", at_most=0)
        detail = f"{np.mean([m.uss for m in memory]) / 1e6:.0f} MB of it not shared"
        report(
            "Largest kernel of 40",
            max(m.rss for m in memory) / 1e6,
            "MB",
            at_most=150,
            detail=detail,
        )
        left = time.monotonic()
        while server.kernels() and time.monotonic() < left + 150:
            time.sleep(1)
        report("Last kernel gone after they leave", time.monotonic() - left, "s", at_most=120)


if __name__ == "__main__":
    main()
