"""A journey through a project with several problem sizes."""

from programs import kdyno
from projects import TRADE_OFF, write_sized_project
from test_studies import choose, show, wait_for_text


def test_sizes_get_winners_a_compromise_and_a_header(launch, tmp_path):
    unchecked = {"Check": {"Enabled": False}, "ReferenceArguments": None}
    window = launch(write_sized_project(tmp_path, TRADE_OFF, None, ProblemSize=10, **unchecked))
    window.click(window.find("Launch", "tab"))
    window.fill("Sizes to tune for", "10, 1000", "text box")
    window.tune()
    window.find(r"Best for all sizes: x=2\n.* 1\.50× .* 1\.80× at worst")
    assert not window.search("These results are from another version.*")

    def winner():
        return [row["x"] for row in window.rows("x", "Status") if row["Status"] == "Winner"]

    window.wait(lambda: winner() == ["3"])
    window.click(window.find("10"))
    window.wait(lambda: winner() == ["1"])

    window.begin_export("C Header…")
    preview = window.find("Preview of the export")
    window.wait(lambda: "#define x 1" in preview.text)
    window.key("alt+w")
    window.find("Best for all sizes")
    window.key("End", "Return")
    window.wait(lambda: "#define x 2" in preview.text)
    window.key("alt+s")
    window.save_export(compromise := tmp_path / "compromise.h")
    exported = kdyno("export", tmp_path / "project.kdyno", "--format", "header")
    assert compromise.read_text() == exported.stdout

    window.begin_export("Header for All Devices and Sizes…")
    window.find(".*: This run did not check outputs.")
    assert "_AT_1000 3\n" in window.find("Preview of the export").text


def test_a_run_at_one_size_is_studied_at_that_size(launch, tmp_path):
    project = write_sized_project(
        tmp_path,
        TRADE_OFF,
        [10, 1000],
        {"x": [1, 3]},
        before="volatile int mark = N + 7;",
        ProblemSize=10,
        CompilerOptions=["-DN={ProblemSize}"],
    )
    kdyno("tune", project, "--size", 1000)
    window = launch(project)
    window.find("These results are for the problem size 1000.")

    window.key("ctrl+t")
    window.find(r"#\d takes 5.00× as long as #\d .*")
    window.wait(lambda: window.active_title() == "Head to Head")
    window.key("Escape")
    window.wait(lambda: window.active_title().endswith("Kernel Dyno"))

    show(window, "Code")
    choose(window, "Configuration", "Home")
    window.find("Source in the editor .*")
    wait_for_text(window, "Code of the configuration", hex(1007))
