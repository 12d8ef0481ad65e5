"""What a user does and sees in a project's window."""

import functools
import re

from window import WHEEL_DOWN, WHEEL_UP, Window

# Sections that have no tab of their own.
PAGE_OF = {"Steps": "Launch", "Objective": "Tuning", "Search": "Tuning"}
# Under the sanitisers, PoCL can take a minute over a few configurations.
RUN_PATIENCE_S = 150


def cells(row):
    """From left to right. GTK lists a column that was shown late after the others, and gives
    it no room yet in rows that are out of sight."""
    return sorted(row.children, key=lambda cell: ((box := cell.box)[2] == 0, box[0]))


class Workbench(Window):
    shows_constants = False

    def recall_all(self, pattern, role=None):
        return super().recall_all(PAGE_OF.get(pattern, pattern) if role == "tab" else pattern, role)

    def show(self, name):
        """A view, a page, or the page that has this section."""
        self.click(tab := self.find(name, "tab"))
        self.wait(lambda: tab.has_state("selected"))

    def press(self, name):
        self.click(self.find(name, "button"))

    def open_device_chooser(self):
        self.click(self.find("Device"))
        self.find("Run On")

    def press_in_popover(self, name):
        """GTK 4.8 misreports where a popover's widgets are, so the pointer cannot aim at them."""
        self.find(name, "button").activate()

    def fill(self, name, text, role=None):
        self.click(self.find(name, role))
        self.key("ctrl+a")
        self.type(text)
        self.key("Return")

    def choose_file(self, title, path):
        self.wait(lambda: self.active_title() == title)
        self.key("ctrl+l")
        self.type(str(path))
        # A completion that came late is left behind the cursor.
        self.key("shift+End", "Delete", "Return")
        self.wait(lambda: self.active_title().endswith("Kernel Dyno"))

    def answer(self, question, key):
        self.wait(lambda: self.active_title() == question)
        self.key(key)
        self.wait(lambda: self.active_title().endswith("Kernel Dyno"))

    def quit_and_discard(self):
        self.key("ctrl+q")
        self.wait(lambda: self.active_title() == "Save Changes?")
        self.quit("alt+d")

    def tune(self):
        """Presses Tune and waits for the run to finish."""
        self.press("Tune")
        ending = self.wait(lambda: self.search("Finished in .*|Could Not Tune"), RUN_PATIENCE_S)
        assert ending.name.startswith("Finished")

    def open_first_example(self):
        self.click(self.find("Tiled Matrix Multiplication", "list item"))
        self.find(r"\d+ of 54 valid")

    def tune_first_example(self):
        """From the welcome page, with only a few of its configurations."""
        self.open_first_example()
        for name in ("block_size_x", "block_size_y"):
            self.fill(f"Values of {name}", "[16]")
        self.fill("Values of tile_size_y", "[1]")
        self.find(r"\d of 3 valid")
        self.key("ctrl+s")
        self.tune()
        assert self.column("Status").count("Winner") == 1

    @functools.cached_property
    def table(self):
        return self.find("Results")

    def row_widgets(self):
        return self.wait(lambda: self.table.children[1].children)

    def titles(self):
        return [cell.labels()[0] for cell in cells(self.table.children[0])]

    def column(self, title):
        """Its texts from the top."""
        return [row[title] for row in self.rows(title)]

    def rows(self, *titles):
        """The results that the table has widgets for, each by the titles of its columns."""

        def read():
            header = self.titles()
            if set(titles) - set(header):
                self.show_constant_columns()
                return None
            return [
                {
                    title: cell.children[0].text
                    for title, cell in zip(header, cells(row), strict=True)
                    if title in titles
                }
                for row in self.row_widgets()
            ]

        return self.wait(read)

    def show_constant_columns(self):
        if not self.shows_constants and (button := self.search(r"\d+ constant columns?")):
            self.shows_constants = button.activate()

    def all_rows(self, *titles):
        """Of a table up to twice as long as its view. Newer GTKs list only the rows in sight."""
        count = int(re.search(r"(\d+) configuration", self.find("Finished in .*").name)[1])
        seen = {}

        def gather():
            seen.update({row["#"]: row for row in self.rows("#", *titles)})
            return len(seen) == count

        if not gather():
            self.point(self.table)
            self.desktop.xdotool("click", "--repeat", count, WHEEL_DOWN)
            self.wait(gather)
            self.desktop.xdotool("click", "--repeat", count, WHEEL_UP)
        return list(seen.values())

    def click_title(self, title):
        header = self.table.children[0]
        self.click(next(cell for cell in header.children if cell.labels() == [title]))

    def click_row(self, position):
        self.click(self.row_widgets()[position].children[0])

    def details(self):
        return self.find("Details of the selected result").text

    def begin_export(self, menu_item):
        self.click(self.find("Export"))
        self.click(self.find(menu_item))
        if not menu_item.startswith("Chart"):
            self.wait(lambda: self.active_title() == "Export")

    def export(self, menu_item, path):
        self.begin_export(menu_item)
        if not menu_item.startswith("Chart"):
            self.key("alt+s")
        self.save_export(path)

    def save_export(self, path):
        self.wait(lambda: self.active_title() == "Export Results")
        self.key("ctrl+a")
        self.type(str(path))
        self.key("Return")
        self.wait(path.exists)
        self.wait(lambda: self.active_title().endswith("Kernel Dyno"))
