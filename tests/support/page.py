"""Drives the workbench's page in a browser, as a player would."""

import re

from playwright.sync_api import expect


class Player:
    def __init__(self, page):
        self.page = page
        self.score = page.get_by_role("status", name="Verdict")
        self.findings = page.get_by_role("region", name="Findings")
        self.text = page.get_by_label("Roster text")
        self.rules = page.get_by_label("Rules text")

    def button(self, name):
        """In a dialog, if one is open."""
        dialog = self.page.get_by_role("dialog")
        return (dialog if dialog.count() else self.page).get_by_role("button", name=name, exact=True)

    def click(self, *names):
        for name in names:
            self.button(name).click()
            self.settle()

    def settle(self):
        expect(self.page.locator("[aria-busy=true]")).to_have_count(0)

    def start(self, book, points):
        self.page.get_by_label("Rulebook").select_option(label=book)
        self.page.get_by_label("Points").fill(points)
        self.click("Start")
        expect(self.score).to_contain_text("No units yet")

    def open(self, path="watch.roster"):
        self.page.get_by_role("button", name=path).click()
        expect(self.score).to_contain_text("points")

    def add(self, *names):
        for name in names:
            self.page.get_by_role("button", name=re.compile(rf"^Add {re.escape(name)}( \d|$)")).click()
            self.settle()

    def tick(self, *names):
        for name in names:
            self.page.get_by_role("checkbox", name=re.compile(rf"^{name} \d")).click()
            self.settle()

    def type(self, text, editor=None):
        (editor or self.text).press("Control+End")
        self.page.keyboard.insert_text(text)

    def typed(self):
        return "\n".join(self.text.locator(".cm-line").all_text_contents())

    def sees(self, verdict, points):
        expect(self.score).to_contain_text(re.compile(rf"^{verdict}{re.escape(str(points))} "))

    def drop(self, files):
        expect(self.page.locator("main")).to_be_visible()
        self.page.evaluate(
            """files => {
              const dataTransfer = new DataTransfer();
              for (const [name, bytes] of files)
                dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
              const drop = new DragEvent("drop", { dataTransfer, bubbles: true });
              document.querySelector("main").dispatchEvent(drop);
            }""",
            [(name, list(data)) for name, data in files.items()],
        )
