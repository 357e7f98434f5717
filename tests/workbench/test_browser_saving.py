import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.external

RULES = "output one = 1\n"


@pytest.fixture
def file(folder):
    (folder / "rules.fuzz").write_text(RULES)
    return folder / "rules.fuzz"


def text(page):
    return page.get_by_role("textbox", name="text")


def write(page, words):
    text(page).press("Control+End")
    page.keyboard.insert_text(words)


def test_unsaved_work_survives_a_reload_and_a_restart(visit, server, file):
    page = visit()
    write(page, "# one")
    page.reload()
    expect(text(page)).to_contain_text("# one")

    server.stop()
    write(page, " two")
    expect(page.get_by_role("alert")).to_contain_text("has stopped")
    page.close(run_before_unload=True)
    server.start(server.address.port)
    page = visit()
    expect(text(page)).to_contain_text("# one two")
    assert file.read_text() == RULES

    page.keyboard.press("Control+s")
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    assert file.read_text() == RULES + "# one two"


def test_two_tabs_and_the_disk_never_overwrite_each_other_unasked(visit, file):
    left, right = visit(), visit()
    write(left, "# left")
    write(right, "# right")
    left.keyboard.press("Control+s")
    expect(left.get_by_text("Saved", exact=True)).to_be_visible()
    right.keyboard.press("Control+s")
    expect(right.get_by_role("button", name="Keep both")).to_be_visible()
    right.reload()
    right.get_by_role("button", name="Keep both").click()
    expect(right.get_by_label("Rule file", exact=True)).to_have_value("rules 2.fuzz")
    assert file.read_text() == RULES + "# left"
    assert file.with_name("rules 2.fuzz").read_text() == RULES + "# right"

    file.write_text(RULES + "# from disk")
    expect(text(left)).to_contain_text("# from disk")
    write(left, ", then mine")
    file.write_text(RULES + "# again")
    left.get_by_role("button", name="Overwrite it with mine").click()
    expect(left.get_by_text("Saved", exact=True)).to_be_visible()
    assert file.read_text() == RULES + "# from disk, then mine"


def test_where_drafts_cannot_be_written_it_says_so_and_the_browser_keeps_them(visit, file):
    file.with_name(".fuzzylang").write_text("in the way")
    page = visit()
    write(page, "# mine")
    expect(page.get_by_role("alert")).to_contain_text(".fuzzylang")
    page.reload()
    expect(text(page)).to_contain_text("# mine")


def test_the_picker_goes_back_when_a_file_fails_to_open(visit, folder, file):
    (folder / "z.fuzz").write_bytes("# café\n".encode("cp1252"))
    page = visit()
    picker = page.get_by_label("Rule file", exact=True)
    picker.select_option("rules.fuzz")
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    picker.select_option("z.fuzz")
    expect(page.get_by_role("alert")).to_contain_text("z.fuzz")
    assert picker.input_value() == "rules.fuzz"
