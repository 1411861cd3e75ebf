"""The files of cases/workbooks are one model-written workbook, as LibreOffice saves it in each format."""

import io
import shutil
from datetime import date
from pathlib import Path

import openpyxl
import pytest

import argmine
from argmine.errors import InputError
from support import notes, read_one

pytestmark = pytest.mark.filterwarnings("ignore::argmine.errors.Notice")

SAVED = Path(__file__).parent / "cases/workbooks"


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("suffix", [".xlsx", ".xls", ".ods"])
def test_a_workbook_gives_the_documents_of_its_csv(tmp_path, suffix):
    expected = argmine.read(SAVED / "answers.csv")
    assert [each.id for each in expected] == ["103", "104", "106"]
    assert {"45%", "01234", "$1,234.50", "01/03/2026", "TRUE"} < set(expected[0].metadata.values())
    assert argmine.read(SAVED / f"answers{suffix}") == expected
    assert argmine.read(shutil.copy(SAVED / f"answers{suffix}", tmp_path / "misnamed.xls")) == expected


def test_the_sheet_with_the_text_column_is_read(tmp_path):
    book = workbook(About=[["Exported in March"]], Empty=[], Answers=[["Survey"], [], [None, "Text"], [None, "Go."]])
    with notes() as told:
        assert read_one(tmp_path, "a.xlsx", saved(book)).text == "Go."
    assert told[0].endswith("sheets without the text column (1)")


def test_of_several_such_sheets_one_must_be_chosen(tmp_path):
    content = saved(workbook(May=[["text"], ["Go."]], June=[["text"], ["Stay."]]))
    with pytest.raises(InputError, match=r"--sheet.*'May', 'June'"):
        read_one(tmp_path, "a.xlsx", content)
    assert read_one(tmp_path, "a.xlsx", content, sheet="june").text == "Stay."
    with pytest.raises(InputError, match=r"no sheet July.*'May', 'June'"):
        read_one(tmp_path, "a.xlsx", content, sheet="July")
    with pytest.raises(InputError, match="--text-column"):
        read_one(tmp_path, "a.xlsx", content, text_column="why")


def test_a_question_merged_over_its_choices_and_a_date_in_the_locales_format(tmp_path):
    rows = [
        ["Day", "Why?", "Where?"],
        [None, None, "Isle", "Town"],
        [date(2026, 3, 1), "Go._x000D_\nNow.", None, "Town"],
    ]
    book = workbook(Answers=rows)
    book["Answers"].merge_cells("C1:D1")
    book["Answers"]["A3"].number_format = "mm-dd-yy"
    document = read_one(tmp_path, "a.xlsx", saved(book), text_column="Why?")
    assert (document.text, document.metadata) == ("Go.\r\nNow.", {"day": "2026-03-01", "where?": "Town"})


@pytest.mark.parametrize("suffix", [".xlsx", ".xls", ".ods"])
def test_a_workbook_that_is_cut_short_is_named(tmp_path, suffix):
    with pytest.raises(InputError, match=rf"a\{suffix}: .*damaged"):
        read_one(tmp_path, f"a{suffix}", (SAVED / f"answers{suffix}").read_bytes()[:3000])
