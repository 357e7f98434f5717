import pytest

from tests.editor.client import Editor


@pytest.fixture(scope="package")
def editor():
    editor = Editor()
    yield editor
    assert editor.quit() == 0
    assert not editor.complaints
