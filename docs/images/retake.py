"""Retakes the README's pictures, from a new demo. Run it with `make pictures`."""

import io
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chromium-headless-shell")


@contextmanager
def signed_in() -> Iterator[Page]:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        command = [
            Path(sys.executable).with_name("remitgate"),
            "demo",
            "--dir",
            f"{scratch}/demo",
            "--port=0",
        ]
        environment = os.environ | {"REMITGATE_STATE": f"{scratch}/state"}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as demo:
            try:
                link = next(line.strip() for line in demo.stdout or () if "/link/" in line)
                program = next(filter(None, map(shutil.which, _BROWSERS)))
                page = playwright.chromium.launch(executable_path=program).new_page(
                    base_url=link, viewport={"width": 1360, "height": 850}
                )
                page.set_default_timeout(300_000)
                page.goto(link)
                page.get_by_role("button", name="Sign in").click()
                page.wait_for_url("**/welcome")
                yield page
            finally:
                demo.terminate()


def save(page: Page, name: str) -> None:
    """A palette makes the file much smaller."""
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    picture.quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=1).save(
        Path(__file__).with_name(name), optimize=True
    )


def retake(page: Page) -> None:
    page.goto("/today")
    save(page, "today.png")
    page.goto("/review")
    while "Almondgrove" not in page.inner_text("main"):
        with page.expect_navigation():
            page.get_by_role("link", name="Next").click()
    save(page, "review.png")
    page.goto("/war-room")
    page.locator("form.next button").click()
    page.get_by_role("heading", name="The costliest attack").wait_for()
    save(page, "war-room.png")


if __name__ == "__main__":
    with signed_in() as console:
        retake(console)
