"""`rpca-map review` as a process, and its page in real Chromium."""

import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
from playwright.sync_api import sync_playwright

PROGRAM = """
import signal
from rpca_map_cleaner.cli.main import main
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
raise SystemExit(main())
"""
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    assert program, "the page's tests need Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@contextmanager
def reviewing(browser, *words):
    """Yield the page. It must load nothing from elsewhere, and no script of it may fail."""
    command = [sys.executable, "-c", PROGRAM, "review", "--no-browser", *map(str, words)]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        browser.new_page(viewport={"width": 1200, "height": 800}) as tab,
    ):
        try:
            address, faults = server.stdout.readline().split()[1], []
            tab.on("pageerror", faults.append)
            tab.on("request", lambda r: r.url.startswith(address) or faults.append(r.url))
            tab.goto(address)
            yield Page(tab, server)
            assert faults == []
        finally:
            server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0


class Page:
    """Acts as a user would, at places in metres, which it finds by the cursor's coordinates."""

    def __init__(self, tab, server):
        self.tab, self.server, self.clicks = tab, server, 0
        self.settle()

    def settle(self):
        self.tab.wait_for_selector("#map[aria-busy=false]")

    def text(self, selector):
        return self.tab.text_content(selector)

    @property
    def edits(self):
        return [text.split()[1] for text in self.tab.locator("#edits button").all_text_contents()]

    def place_at(self, pixel):
        self.tab.mouse.move(*pixel)
        return np.array(re.findall(r"-?[\d.]+", self.text("#cursor")), float)

    def pixels(self, *places):
        near, far = np.array([(300, 150), (1000, 650)])
        start, end = self.place_at(near.tolist()), self.place_at(far.tolist())
        return (near + (np.array(places) - start) / (end - start) * (far - near)).tolist()

    def colour(self, place):
        script = """([x, y]) => {
            const canvas = document.getElementById("map"), box = canvas.getBoundingClientRect();
            return [...canvas.getContext("2d").getImageData(x - box.x, y - box.y, 1, 1).data];
        }"""
        return tuple(self.tab.evaluate(script, self.pixels(place)[0])[:3])

    def press(self, *keys):
        for key in keys:
            self.tab.keyboard.press(key)
        self.settle()

    def use(self, selector):
        self.tab.click(selector)
        self.clicks += 1
        self.settle()

    def click(self, *places):
        for pixel in self.pixels(*places):
            self.tab.mouse.click(*pixel)
            self.clicks += 1
        self.settle()

    def drag(self, *ends, button="left"):
        start, end = self.pixels(*ends)
        self.tab.mouse.move(*start)
        self.tab.mouse.down(button=button)
        self.tab.mouse.move(*end, steps=3)
        self.tab.mouse.up(button=button)
        self.clicks += 1
        self.settle()
