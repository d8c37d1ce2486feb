"""Chromium, and what every page must pass in it."""

import os
import re
import shutil
from contextlib import contextmanager
from pathlib import Path

from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import sync_playwright

from tests.console.jargon import jargon_in
from tests.console.visitors import sessions

# The first is Chromium without its windows, and takes half the time.
_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
# These spare processes, an emulated graphics card, a new frame for each page, and compiling what runs once.
_FLAGS = (
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--in-process-gpu",
    "--enable-features=NetworkServiceInProcess2",
    "--disable-features=RenderDocument,PaintHolding,HttpsUpgrades",
    "--js-flags=--no-opt --no-maglev --no-sparkplug",
)
# The second asks only what colour and width can change.
_VIEWS = (
    ("light", 1280, None),
    ("dark", 390, ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]),
)
# What breaks those of axe's usual rules that are serious or critical, or else the given ones.
_GRAVE = """async ([rules, spared]) => {
  const isGrave = each => ['serious', 'critical'].includes(each.impact);
  const isUsual = each => each.enabled && !each.tags.some(tag => axe._audit.tagExclude.includes(tag));
  const usual = axe._audit.rules.filter(isUsual).filter(isGrave).map(each => each.id);
  const runOnly = (rules ?? usual).filter(each => !spared.includes(each));
  const all = await axe.run({runOnly, resultTypes: ['violations'], preload: false, selectors: false});
  return all.violations.filter(isGrave).map(each => [each.id, each.nodes[0].html]);
}"""
# For each text, all that decides its contrast: its colour and size, and whatever is painted behind it.
_INKS = """() => {
  const ink = each => {
    const {color, fontSize, fontWeight} = getComputedStyle(each);
    const found = [each.disabled, color, fontSize, fontWeight];
    for (let outer = each; outer; outer = outer.parentElement) {
      const {backgroundColor, backgroundImage, opacity, position} = getComputedStyle(outer);
      const paint = [backgroundColor, backgroundImage, opacity, position].join();
      if (paint !== 'rgba(0, 0, 0, 0),none,1,static') found.push(paint);
    }
    return found.join();
  };
  const hasText = each => 'value' in each || [...each.childNodes].some(it => it.data?.trim());
  const shown = [...document.querySelectorAll('body *')].filter(each => each.checkVisibility());
  return [...new Set(shown.filter(hasText).map(ink))];
}"""
# Contrast is most of axe's time, so it is worked out only on a page that has an ink not yet found legible.
_legible = set()
_UNREACHABLE = """[...document.querySelectorAll('a, button, input, select, textarea, summary')]
  .filter(each => each.checkVisibility() && !each.disabled)
  .filter(each => (each.focus({preventScroll: true}), each.tabIndex < 0 || document.activeElement !== each))
  .map(each => each.outerHTML)"""
# Amounts that break across lines, or that reach past the screen or a box that clips or scrolls.
_CLIPPED = r"""() => {
  const texts = document.createTreeWalker(document.querySelector('main'), NodeFilter.SHOW_TEXT), found = [];
  for (let text; (text = texts.nextNode()); ) {
    const part = text.parentElement;
    if (!part.checkVisibility() || part.closest('pre, textarea, .unseen')) continue;
    for (const amount of text.data.matchAll(/\d[\d,]*\.\d\d\b/g)) {
      const range = new Range();
      range.setStart(text, amount.index);
      range.setEnd(text, amount.index + amount[0].length);
      const box = range.getBoundingClientRect();
      let isCut = range.getClientRects().length > 1 || box.left < 0 || box.right > innerWidth;
      for (let outer = text.parentElement; outer; outer = outer.parentElement) {
        const clips = getComputedStyle(outer).overflowX !== 'visible';
        isCut ||= clips && box.right + outer.scrollLeft > outer.getBoundingClientRect().right + 1;
      }
      if (isCut) found.push(amount[0]);
    }
  }
  return found;
}"""


@contextmanager
def browsers():
    """Opens pages that share no cookies. A logged error, as of the content policy, fails the test."""
    program = next(filter(None, map(shutil.which, _NAMES)), None)
    assert program, "These tests need Chromium. `.ci/install-services` installs it."
    with sync_playwright() as playwright:
        browser, errors = playwright.chromium.launch(executable_path=program, args=_FLAGS), []

        def open_page():
            page = browser.new_page()
            page.set_default_timeout(60_000)
            page.on("pageerror", lambda error: errors.append(error))
            page.on("console", lambda said: "Content Security" in said.text and errors.append(said.text))
            return page

        yield open_page
        browser.close()
    assert errors == []


@contextmanager
def chromium():
    with browsers() as open_page:
        yield open_page()


def save_picture(page, name):
    """Into the folder that SCREENSHOTS names, if it is set."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder, re.sub(r"\W+", "-", name).strip("-") + ".png"), full_page=True)


def sign_in(page, server, name="controller"):
    page.goto(f"{server.url}/link/{sessions()[0].issue('link', name)}")
    press(page, "Sign in")


def press(page, name, role="button"):
    """By keyboard."""
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.press("Enter")


def assert_accessible(page):
    """Words, axe, amounts and the keyboard: light and wide, then dark and narrow, with all parts unfolded."""
    html = page.evaluate("document.documentElement.outerHTML")
    assert not (jargon := jargon_in(html)), f"{page.url}: jargon {jargon}"
    for scheme, width, _ in _VIEWS if os.environ.get("SCREENSHOTS") else ():
        _view(page, scheme, width)
        save_picture(page, f"{page.url.split('/', 3)[3][:60]} {width}")
    _load_axe(page)
    folded = page.evaluate_handle("[...document.querySelectorAll('details:not([open])')]")
    folded.evaluate("all => all.forEach(each => each.open = true)")
    for scheme, width, rules in _VIEWS:
        _view(page, scheme, width)
        inks = {*page.evaluate(_INKS)}
        spared = ["color-contrast"] * (inks <= _legible)
        assert not (grave := page.evaluate(_GRAVE, [rules, spared])), f"{page.url}, {scheme}: {grave}"
        _legible.update(inks)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url
        assert not (clipped := page.evaluate(f"({_CLIPPED})()")), f"{page.url}: clipped {clipped}"
    assert not (unreachable := page.evaluate(_UNREACHABLE)), f"{page.url}: no keyboard reaches {unreachable}"
    folded.evaluate("all => all.forEach(each => each.open = false)")
    page.set_viewport_size({"width": 1280, "height": 800})


def _load_axe(page):
    """Later pages get it as a script of their own, which Chromium compiles only once."""
    if not page.evaluate("'loadAxe' in window"):
        page.add_init_script(script := f"void (window.loadAxe = () => {{{AXE_SCRIPT}\n}})")
        page.evaluate(script)
    page.evaluate("loadAxe()")


def _view(page, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
