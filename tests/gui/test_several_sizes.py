"""A journey through a project with several problem sizes."""

from projects import TRADE_OFF, write_sized_project


def test_sizes_get_winners_a_compromise_and_a_header(launch, tmp_path):
    window = launch(write_sized_project(tmp_path, TRADE_OFF, None, ProblemSize=10))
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
    header = tmp_path / "all.h"
    window.export("Header for All Devices and Sizes…", header)
    assert "_AT_1000 3\n" in header.read_text() and "KERNEL_FALLBACK 1\n" in header.read_text()
