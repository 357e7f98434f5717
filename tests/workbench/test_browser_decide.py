import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.external


def test_the_cutoff_moves_is_undone_reviewed_and_handed_over(visit, small_book, folder):
    page = visit("decide")
    handle = page.get_by_role("slider")
    rate = page.get_by_role("textbox", name="Approval rate")
    written = page.get_by_label("The change to the text")
    expect(rate).to_have_value("51%")

    handle.press("End")
    expect(written).to_contain_text('"decline"')
    expect(page.get_by_text("a band is closed")).to_be_visible()
    box = page.get_by_role("img", name="The trade-off curve").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 3, box["y"] + 100)
    expect(written).not_to_contain_text('"decline"')
    expect(written).to_contain_text("# agreed in May")
    page.keyboard.press("Control+z")
    expect(rate).to_have_value("100%")

    rate.fill("60.4")
    rate.press("Enter")
    expect(rate).to_have_value("60%")
    expect(page.get_by_label("At this cut-off")).to_contain_text("9 in")
    handle.press("ArrowRight")
    expect(page.get_by_label("At this cut-off")).to_contain_text("10 in")

    page.get_by_label("Gain on a good loan").fill("2")
    page.get_by_label("Loss on a bad loan").fill("9")
    page.keyboard.press("Tab")
    expect(page.get_by_label("At this cut-off")).to_contain_text("Profit122")  # 61 good loans

    page.get_by_role("tab", name="Review the changes").click()
    expect(page.get_by_label("The changes in words")).to_contain_text("10 of 100 rows change")
    assert (folder / "rules.fuzz").read_text() == small_book["text"]

    page.keyboard.press("ArrowRight")
    page.get_by_role("radio", name="PMML").check()
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download the export").click()
    assert saved.value.suggested_filename == "rules.pmml"
    assert "<PMML" in saved.value.path().read_text()


def test_a_file_that_predicts_classes_is_told_which_are_bad(visit, small_book, folder):
    (folder / "rules.fuzz").write_text(small_book["text"].replace('"bad" = 1', '"end"'))
    rows = "".join(f"{x},{('paid', 'early', 'lost')[x // 40]}\n" for x in range(100))
    (folder / "book.csv").write_text("debt,end\n" + rows)
    page = visit("decide")
    expect(page.get_by_role("alert")).to_contain_text("Choose “Bad outcome”")
    page.get_by_label("Bad outcome").fill("lost")
    page.get_by_label("Good outcome").fill("paid, early")
    page.keyboard.press("Tab")
    expect(page.get_by_text("Bad rates are those of the outcomes in end.")).to_be_visible()
