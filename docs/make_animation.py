"""Records docs/workbench.gif from the real app: `make animation`. It needs Chromium."""

import io
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "browser"))
import driving

TARGET, MOST_BYTES = Path(__file__).with_name("workbench.gif"), 2_000_000
EPOCHS_A_FRAME = 12


def story(screen):
    """Yields how long each picture stays, in milliseconds."""
    yield 1200
    screen.choose("Size of a move", "by epoch")
    while "Solved" not in screen.status.inner_text():
        for _ in range(EPOCHS_A_FRAME):
            following = screen.epoch + 1
            screen.page.keyboard.press("PageDown")
            expect(screen.status).to_contain_text(f"Epoch {following} ")
        yield 110
    yield 1200
    screen.cell("deltas_hid", 1, 0).click()
    yield 1800
    screen.press("Show its equation")
    yield 3500


def record():
    frames, durations = [], []
    with driving.app_server() as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=driving.CHROMIUM, args=driving.FLAGS)
        page = browser.new_page(viewport={"width": 1366, "height": 650})
        page.goto(server.url)
        for duration in story(driving.Screen(page)):
            page.wait_for_timeout(min(duration, 700))  # for the charts to settle
            frames.append(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))
            durations.append(duration)
    return frames, durations


def main():
    frames, durations = record()
    # With one palette for all, each frame need hold only the pixels that have changed.
    samples = [frames[0], frames[-4], frames[-1]]
    width, height = frames[0].size
    strip = Image.new("RGB", (width, height * len(samples)))
    for k, sample in enumerate(samples):
        strip.paste(sample, (0, k * height))
    palette = strip.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(TARGET, save_all=True, append_images=rest, duration=durations, loop=0)
    size = TARGET.stat().st_size
    assert size < MOST_BYTES, f"The animation has {size:,} bytes."
    print(f"{TARGET.name}: {len(frames)} frames, {size:,} bytes")


if __name__ == "__main__":
    main()
