"""Drives the page in Firefox and WebKit through WebDriver, since Playwright drives only its own builds."""

import base64
import os
import shutil
import time
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.common import exceptions
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from support.sites import PHONE, TIMEOUT_MS

# Each of these means that the page is still changing.
NOT_YET = (
    exceptions.ElementClickInterceptedException,
    exceptions.ElementNotInteractableException,
    exceptions.NoSuchElementException,
    exceptions.StaleElementReferenceException,
)
# The page takes two clicks that come sooner for a double click.
BETWEEN_CLICKS_SECONDS = 0.45
IPHONE = (
    "Mozilla/5.0 (iPhone; CPU iPhone OS 18_3 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) "
    "Version/18.3 Mobile/15E148 Safari/604.1"
)

DROP = """const [name, data] = arguments, dataTransfer = new DataTransfer();
dataTransfer.items.add(new File([Uint8Array.from(atob(data), letter => letter.charCodeAt(0))], name));
document.querySelector("main").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));"""
PASTE = """const [box, text] = arguments;
box.focus();
document.execCommand("insertText", false, text);"""
# WebDriver cannot answer the browser's own dialog for saving a file.
CATCH_DOWNLOAD = """window.downloaded = null;
const create = URL.createObjectURL, reader = new FileReader();
reader.onload = () => window.downloaded = reader.result.split(",")[1];
URL.createObjectURL = blob => (reader.readAsDataURL(blob), create(blob));
HTMLAnchorElement.prototype.click = () => {};"""


def program(name):
    found = shutil.which(name)
    if found is None:
        raise SystemExit(f"There is no `{name}` on PATH. docs/architecture.md says what to install.")
    return found


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.enable_bidi = True
    options.add_argument("--headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        driver.browsing_context.set_viewport(context=driver.current_window_handle, viewport=PHONE["viewport"])
        yield driver


@contextmanager
def webkit(*arguments, **variables):
    """It needs a display. Its window cannot be quite as narrow as a phone."""
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-4.1/MiniBrowser")))
    for argument in ("--automation", *arguments):
        options.add_argument(argument)
    service = webdriver.WebKitGTKService(program("WebKitWebDriver"), env=os.environ | variables)
    with webdriver.WebKitGTK(options, service) as driver:
        toolbar = driver.execute_script("return outerHeight - innerHeight")
        driver.set_window_size(PHONE["viewport"]["width"], PHONE["viewport"]["height"] + toolbar)
        yield driver


def webkit_as_iphone():
    """Python then starts as it does on iOS 18, and has only half a megabyte of stack."""
    return webkit(f"--user-agent={IPHONE}", JSC_maxPerThreadStackUsage=str(512 * 1024))


class Player:
    """Acts inside the dialog, if one is open, and waits for whatever it needs."""

    def __init__(self, driver):
        self.driver = driver

    def wait(self, condition, what):
        waiting = WebDriverWait(self.driver, TIMEOUT_MS / 1000, ignored_exceptions=NOT_YET)
        return waiting.until(lambda _: condition(), f"Waited in vain for {what}.")

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def reload(self):
        """The driver's own command is a forced reload in Firefox, which passes the service worker by."""
        self.run("window.isOld = true; setTimeout(() => location.reload())")
        self.wait(lambda: self.run("return !window.isOld"), "the page to load again")

    def text(self, selector):
        return self.run("return document.querySelector(arguments[0])?.innerText ?? ''", selector)

    def sees(self, text, selector="body"):
        self.wait(lambda: text in self.text(selector), f"“{text}” in {selector}")

    def verdict(self):
        self.wait(lambda: self.text(".score[aria-busy=false]"), "a verdict")
        return " ".join(self.text(".score").split())

    def sees_verdict(self, start):
        self.wait(lambda: self.verdict().startswith(start), f"the verdict “{start}”")

    def _act(self, xpath, action):
        def attempt():
            scope = "//dialog" if self.driver.find_elements(By.TAG_NAME, "dialog") else ""
            for element in self.driver.find_elements(By.XPATH, scope + xpath):
                # WebKit's driver does not scroll a pane by itself.
                self.run("arguments[0].scrollIntoView({ block: 'center' })", element)
                if element.is_displayed() and element.is_enabled():
                    action(element)
                    return True
            return False

        self.wait(attempt, xpath)

    def _click(self, xpath):
        self._act(xpath, lambda element: element.click())
        time.sleep(BETWEEN_CLICKS_SECONDS)

    def click(self, *names):
        for name in names:
            self._click(f'//button[normalize-space()="{name}" or @aria-label="{name}"]')

    def add(self, name):
        self.click("Units")
        self._click(f'//*[@class="catalogue"]//button[.//*[normalize-space()="{name}"]]')

    def tick(self, name):
        self._click(f'//label[.//*[normalize-space()="{name}"]]/input')

    def choose(self, label, option):
        self._click(f'{field(label)}//option[contains(., "{option}")]')

    def type(self, label, keys):
        self._act(field(label), lambda element: element.send_keys(keys))

    def paste(self, label, text):
        self._act(field(label), lambda element: self.run(PASTE, element, text))

    def drop(self, name, content):
        self.run(DROP, name, base64.b64encode(content).decode())

    def download(self, button):
        self.run(CATCH_DOWNLOAD)
        self.click(button)
        return base64.b64decode(self.wait(lambda: self.run("return window.downloaded"), "a download"))


def field(label):
    return f'//*[@aria-label="{label}" or @id=//label[normalize-space()="{label}"]/@for]'
