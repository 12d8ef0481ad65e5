"""Run by tools/check-installation, and too slow for every run of the tests."""


def test_the_installed_window_tunes_an_example(launch, prefix):
    window = launch(command=[prefix / "bin/kernel-dyno"])
    window.tune_first_example()
    window.quit()
