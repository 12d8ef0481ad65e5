"""What a user does and sees in a project's window."""

from window import Window


class Workbench(Window):
    def press(self, name):
        self.click(self.find(name, "button"))

    def fill(self, name, text):
        self.click(self.find(name))
        self.key("ctrl+a")
        self.type(text)
        self.key("Return")

    def tune(self):
        """Presses Tune and waits for the run to finish."""
        self.press("Tune")
        self.find("Finished in .*")

    def table(self):
        return self.find("Results")

    def rows(self):
        """The results that the table has widgets for, each by the titles of its columns."""

        def read():
            header, body = self.table().children
            titles = [cell.labels() for cell in header.children]
            return [
                {
                    title[0]: text
                    for title, cell in zip(titles, row.children, strict=True)
                    for text in cell.labels()
                }
                for row in body.children
            ]

        return self.wait(read)

    def click_title(self, title):
        header = self.table().children[0]
        self.click(next(cell for cell in header.children if cell.labels() == [title]))

    def click_row(self, position):
        self.click(self.table().children[1].children[position].children[0])

    def details(self):
        return self.find("Details of the selected result").text

    def export(self, menu_item, path):
        self.click(self.find("Export", "toggle button"))
        self.click(self.find(menu_item, "menu item"))
        self.wait(lambda: self.active_title() == "Export Results")
        self.key("ctrl+a")
        self.type(str(path))
        self.key("Return")
        self.find(f"Exported “{path.name}”")
