import pytest

from tests.golden.compiling import FOLDER, compile_example


@pytest.mark.slow
def test_the_golden_files_are_what_the_macros_compile_to(tmp_path):
    kept = {file.name: file.read_text() for file in FOLDER.glob("*.sql")}
    assert compile_example(tmp_path) == kept, "Run `make golden`, and read the difference before you commit it."
