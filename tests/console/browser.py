"""Chromium, and what every page must pass in it."""

import shutil
from contextlib import contextmanager

from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import sync_playwright

from tests.console.visitors import sessions

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_VIEWS = (("light", 1280), ("dark", 375))


@contextmanager
def chromium():
    """A page that fails the test if it logs an error, as a breach of the content policy does."""
    program = next(filter(None, map(shutil.which, _NAMES)), None)
    assert program, "These tests need Chromium. `.ci/install-services` installs it."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        page, errors = browser.new_page(), []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
        yield page
        browser.close()
    assert errors == []


def sign_in(page, server, name="controller"):
    page.goto(f"{server.url}/link/{sessions()[0].issue('link', name)}")
    press(page, "Sign in")


def press(page, name, role="button"):
    """By keyboard."""
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.press("Enter")


def assert_accessible(page):
    """In light and dark, wide and at phone width, with every folded part open."""
    page.evaluate(AXE_SCRIPT)
    folded = page.evaluate_handle("[...document.querySelectorAll('details:not([open])')]")
    folded.evaluate("all => all.forEach(each => each.open = true)")
    for scheme, width in _VIEWS:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        found = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
        grave = [
            (each["id"], each["nodes"][0]["html"])
            for each in found
            if each["impact"] in ("serious", "critical")
        ]
        assert grave == [], (page.url, scheme)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url
    folded.evaluate("all => all.forEach(each => each.open = false)")
    page.set_viewport_size({"width": 1280, "height": 800})
