"""Opens pages in real Chromium."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

_FLAGS = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"


@contextmanager
def chromium():
    """A Playwright browser. Starting one takes a second or two, so keep it in a module's fixture."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("chromium is not on PATH: on Debian, run `apt-get install chromium`")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=_FLAGS.split()) as it,
    ):
        yield it


@contextmanager
def opened(browser, address, width=1280, height=900):
    """The page at a URL or a Path. An error in its scripts fails the test."""
    errors = []
    with browser.new_page(viewport={"width": width, "height": height}) as page:
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address if isinstance(address, str) else address.resolve().as_uri())
        yield page
    assert not errors, errors
