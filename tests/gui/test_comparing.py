"""Runs from other files, and timing head to head."""

from programs import kdyno
from projects import write_cache, write_project

VALUES = {"x": {"Values": "[4, 1, 2]", "Default": 4}}


def test_recordings_are_added_by_the_chooser_and_by_a_drop(launch, tmp_path):
    own = write_cache(tmp_path / "own.json", "Here", {1: 1, 2: 1.5, 3: 8})
    slow = write_cache(tmp_path / "slow.json", "<b>There", {"1": 40, "2": 2.5, "3": 2})
    broken = write_cache(tmp_path / "broken.json", "Yonder", {1: "RuntimeFailedConfig", 4: 1})
    before = slow.read_bytes()
    window = launch(own)
    window.find("Recording .*")
    window.show("Runs")
    hint = window.find_shown("Edit the kernel and tune again .*")
    window.drop(broken, hint)
    window.find("The winner of Here failed in Yonder.*")
    window.find(".*The winner of Yonder was never tried in Here.")

    window.key("ctrl+shift+o")
    window.choose_file("Add Runs", slow)
    window.find("The winner of Here is 20.0× off the best of <b>There.*")
    window.find("3 configurations match.")
    window.show("Ratios")
    table = window.find("Matched configurations")

    def read_ratios():
        return [row.labels()[2] for row in table.children[1].children]

    window.wait(lambda: read_ratios() == ["40.0×", "1.67×", "0.25×"])
    window.click(table.children[1].children[0].children[0])
    window.key("3")
    window.wait(lambda: read_ratios() == ["0.25×", "1.67×", "40.0×"])
    assert slow.read_bytes() == before
    window.quit()


def test_rows_and_edits_are_timed_head_to_head(launch, tmp_path):
    project = write_project(tmp_path, parameters=VALUES)
    kdyno("tune", project)
    window = launch(project)
    window.find("Finished in .*")

    def expect(verdict):
        window.find(verdict)
        window.wait(lambda: window.active_title() == "Head to Head")
        window.key("Escape")
        window.wait(lambda: window.active_title().endswith("Kernel Dyno"))

    window.key("ctrl+t")
    expect(r"#\d takes 4.00× as long as #\d \(4.00× to 4.00×\).")
    window.key("ctrl+End", "Up", "End", "Left", "Left", "Left")
    window.type(" / 2.0f")
    window.find("These results are from another version .*")
    window.key("ctrl+shift+t")
    expect(r"Editor is 2.00× as fast as Saved .*")
    window.quit_and_discard()
