"""Starts `tare serve`, and the locked Chromium to use it with."""

import contextlib
import os
import re
import subprocess
import urllib.parse
import urllib.request
from dataclasses import dataclass

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys

from harness import CHECKOUT, realise, wait_for

# It resolves no name but loopback's, so neither a page nor the browser itself can reach anything else.
FLAGS = ["--headless", "--disable-gpu", "--disable-dev-shm-usage", "--no-sandbox", "--no-proxy-server"]
FLAGS += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"]
DESKTOP, PHONE = (1280, 860), (390, 844)


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen
    # It has the token.
    address: str

    @property
    def origin(self):
        return self.address.partition("/?")[0]

    def link(self, path):
        """Without the token, only the addresses in the page's own links get the cookie."""
        return f"{self.origin}{path}{'&' if '?' in path else '?'}{self.address.partition('?')[2]}"


@contextlib.contextmanager
def serving(folder, state, *arguments, port=0):
    """With a state folder of its own, its queue does not wait for the runs of other tests."""
    command = [CHECKOUT / "tare", "serve", folder, f"--port={port}", *arguments]
    environment = os.environ | {"XDG_STATE_HOME": str(state)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            address = process.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            yield Server(process, address)
        finally:
            process.terminate()


def ask(server, path, fields=None):
    """Return a page. With fields, send them as its own form would."""
    port, token = re.search(r":(\d+)/\?token=(.*)", server.address).groups()
    data = None if fields is None else urllib.parse.urlencode(fields).encode()
    request = urllib.request.Request(
        server.origin + path, data, {"Origin": server.origin, "Cookie": f"tare-{port}={token}"}
    )
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return response.read().decode()


def schedule(server, fields):
    fields = {"machines": "this machine"} | fields
    confirmation = re.findall(r'name="(draw|queue)" value="([^"]*)"', ask(server, "/new", fields))
    return ask(server, "/new", fields | dict(confirmation))


def build_browser():
    return realise(f"import {CHECKOUT}/checks/integration/browser.nix").stdout.strip()


@contextlib.contextmanager
def browsing(folder):
    """Yield Selenium's driver."""
    (folder / "state").mkdir(parents=True)
    log, command = folder / "driver.log", [f"{build_browser()}/bin/driver", folder / "state", folder, "--port=0"]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            wait_for(lambda: "successfully" in log.read_text() or process.poll() is not None, limit=60)
            port = re.search(r"successfully on port (\d+)", log.read_text())
            assert port, log.read_text()
            options = webdriver.ChromeOptions()
            options.binary_location = "/usr/lib/chromium/chromium"
            options.ignore_local_proxy_environment_variables()
            options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
            for flag in FLAGS:
                options.add_argument(flag)
            with webdriver.Remote(f"http://127.0.0.1:{port[1]}", options=options) as driver:
                driver.command_executor._commands["devtools"] = ("POST", "/session/$sessionId/goog/cdp/execute")
                resize(driver, *DESKTOP)
                yield driver
        finally:
            # unshare ignores gentler signals, and takes the whole namespace with it.
            process.kill()


def resize(driver, width, height):
    """A window cannot be as narrow as a phone, so the size is emulated."""
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    driver.execute("devtools", {"cmd": "Emulation.setDeviceMetricsOverride", "params": metrics})


def read(driver, selector="main"):
    """The page replaces its live parts, so an element that was found earlier may be gone."""
    return driver.execute_script("return document.querySelector(arguments[0])?.innerText ?? ''", selector)


def await_text(driver, pattern, selector="main"):
    wait_for(lambda: re.search(pattern, read(driver, selector)), 120, 0.2)


def press(driver, *keys):
    ActionChains(driver).send_keys(*keys).perform()


def tab_to(driver, name, *keys):
    """Reach a control by its id or the start of its text with the keyboard alone, and press keys there."""
    script = "const it = document.activeElement; return it.id || (it.matches('a, button, summary') ? it.innerText : '')"
    for _ in range(200):
        if driver.execute_script(script).startswith(name):
            return press(driver, *keys)
        press(driver, Keys.TAB)
    raise AssertionError(f"the keyboard does not reach {name}")
