"""A parameter is among the types that the form offers."""


def test_only_a_parameter_of_strings_is_offered_as_a_type(launch, examples):
    window = launch(examples / "precision-opencl/matvec.json")
    window.click(window.find("Arguments", "tab"))
    window.click(types := window.find("Type of x"))
    window.wait(lambda: "double" in types.labels())
    # Newer GTKs show a screen reader only the rows in sight, and the parameters come last.
    window.key("Down", "End")
    window.wait(lambda: "STORAGE" in types.labels())
    assert "block_size_x" not in types.labels()
    window.key("Escape")
    window.quit()
