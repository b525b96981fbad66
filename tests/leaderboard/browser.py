"""Headless Chromium, kept off the network."""

import os
import shutil

import pytest

_FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage"),
)


def start_chromium(downloads):
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("chromium and chromedriver are not on PATH")
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in (*_FLAGS, *["--no-sandbox"] * as_root):
        options.add_argument(flag)
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def wait_for(browser, condition):
    from selenium.webdriver.support.wait import WebDriverWait

    return WebDriverWait(browser, 60, poll_frequency=0.05).until(lambda _: condition())


def resize(browser, width):
    metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


def show(browser, page, width=1280, query=""):
    resize(browser, width)
    browser.get(page.as_uri() + query)
    wait_for(browser, lambda: browser.execute_script("return document.body.dataset.ready"))


def settle(browser):
    """Wait until the page has taken in what happened, and has drawn its figures."""
    browser.execute_async_script(
        "requestAnimationFrame(() => requestAnimationFrame(() => figuresDrawn().then(arguments[0])))"
    )


def each(browser, selector, expression):
    """A JavaScript expression of `n`, for each node."""
    return browser.execute_script(
        f"return [...document.querySelectorAll(arguments[0])].map(n => {expression})", selector
    )


def texts(browser, selector):
    return each(browser, selector, "n.textContent")


def rows(browser, table):
    return each(browser, f"{table} tbody tr", "[...n.cells].map(cell => cell.textContent.trim())")


def choose(browser, **choices):
    """By the id of each select, the text of an option. All are chosen before any figure is drawn."""
    browser.execute_script(
        """for (const [id, text] of arguments[0]) {
            const select = document.getElementById(id);
            select.value = [...select.options].find(option => option.text === text).value;
            select.dispatchEvent(new Event("change"));
        }""",
        [*choices.items()],
    )


def click(browser, selector):
    """With the pointer, so nothing may cover it."""
    node = browser.find_element("css selector", selector)
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", node)
    node.click()
