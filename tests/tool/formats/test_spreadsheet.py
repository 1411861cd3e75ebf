import pytest

import argmine
from argmine.errors import InputError
from support import save

pytestmark = pytest.mark.filterwarnings("ignore::argmine.errors.Notice")


def texts(folder, content, **options):
    return [each.text for each in argmine.read(save(folder, {"a.csv": content}), **options)]


@pytest.mark.parametrize(
    "content",
    [
        "Respondent,Date,text\n,,Open-Ended Response\n11,2024-03-01,Go.\n12,2024-03-02,Stay.",
        "V1,V8,text\nResponseID,StartDate,Should we go?\nR_1,2024-03-01 10:00,Go.\nR_2,2024-03-01 11:00,Stay.",
        "age,score,text\nYour age,Your score,Your view\n30,1,Go.\n31,2,Stay.",
        "StartDate;text\nStart Date;Your view\nMonday;Go.\nTuesday;Stay.",
        "id,text\n1,Go.\n\ufeffid,text\n2,Stay.",
        "age,score,text\nn/a,n/a,Go.\n31,2,Stay.",
        '"Age\r\n(years)";text\r\n30;Go.\r\n31;Stay.',
        "bus,text\nBus,Go.\n,Stay.",
        "```csv\ntext\nGo.\nStay.\n```",
        "About,,Answers\nid,age,text\n1,30,Go.\n2,31,Stay.",
        "Exported,2024-03-01\nname,text\nAnn,Go.\nBo,Stay.",
        'Survey of 27" screens, by Ann\n\nname,text\nAnn,Go.\nBo,Stay.',
    ],
)
def test_only_respondents_become_documents(tmp_path, content):
    assert texts(tmp_path, content) == ["Go.", "Stay."]


@pytest.mark.parametrize("column", ["Q3", "why  go?"])
def test_a_question_of_qualtrics_is_named_by_its_code_or_its_wording(tmp_path, column):
    ids = '"{""ImportId"":""a""}","{""ImportId"":""b""}"'
    assert texts(tmp_path, f'Who,Q3\nName,"Why\ngo?"\n{ids}\nAnn,Go.', text_column=column) == ["Go."]


@pytest.mark.parametrize(
    "content",
    ["name,comment,kind\nAnn,Go,text\nBo,Stay,image", "id;comment;kind\n1;Go;image\n\n2;Stay;Text\n3;Wait;image"],
)
def test_a_cell_that_says_text_is_no_header(tmp_path, content):
    with pytest.raises(InputError, match="--text-column"):
        texts(tmp_path, content)


def test_a_column_is_found_however_its_accents_are_encoded(tmp_path):
    assert texts(tmp_path, "id,Re\u0301ponse\n1,Go.", text_column="r\xe9ponse") == ["Go."]


def test_the_other_columns_are_metadata(tmp_path):
    (document,) = argmine.read(save(tmp_path, {"a.csv": 'ID,text,"Age\n(years)",Town\n7,Go.,30,'}))
    assert (document.id, document.metadata) == ("7", {"age (years)": "30"})


SURVEY = """Respondent ID,Why?,How do you travel?,,,Rate these,,Age
,Open-Ended Response,Bus,Boat,Other (please specify),Fares,Seats,Response
1,Go.,Bus,Boat,,Good,Poor,30
2,Stay.,,Boat,On foot,,Good,31
"""


@pytest.mark.parametrize(
    "content",
    [
        SURVEY,
        SURVEY.replace("Bus,Boat,O", "Bus.,Ｂoat,O"),
        SURVEY + SURVEY.rpartition("Response\n")[0] + "Response",
        "Title\n\n" + SURVEY,
    ],
)
def test_every_choice_of_a_question_is_kept(tmp_path, content):
    first, second = argmine.read(save(tmp_path, {"a.csv": content}), text_column="Why?")
    assert first.metadata == {
        "respondent id": "1",
        "how do you travel?": "Bus; Boat",
        "rate these - fares": "Good",
        "rate these - seats": "Poor",
        "age": "30",
    }
    assert second.metadata["how do you travel?"] == "Boat"
    assert second.metadata["how do you travel? - other (please specify)"] == "On foot"


@pytest.mark.parametrize("column", ["Other (please specify)", "How do you travel? - Other (please specify)"])
def test_the_text_column_may_be_named_in_a_second_header_row(tmp_path, column):
    assert texts(tmp_path, SURVEY, text_column=column) == ["On foot"]


def test_a_question_is_named_by_its_wording_under_a_row_of_codes(tmp_path):
    content = "V1,V8,Q3\nResponseID,StartDate,Why?\nR_1,2024-03-01,Go.\nR_2,2024-03-02,Stay."
    assert texts(tmp_path, content, text_column="Why?") == ["Go.", "Stay."]


def test_a_repeated_name_is_refused_only_if_it_is_the_text_column(tmp_path):
    content = "other,text,other,other (2)\na,Go.,b,c"
    (document,) = argmine.read(save(tmp_path, {"a.csv": content}))
    assert document.metadata == {"other": "a", "other (3)": "b", "other (2)": "c"}
    with pytest.raises(InputError, match="several columns are named 'other'"):
        texts(tmp_path, content, text_column="other")
    with pytest.raises(InputError, match="rate these - fares"):
        texts(tmp_path, SURVEY, text_column="Rate these")


def test_a_first_respondent_without_an_id_is_no_header(tmp_path):
    assert texts(tmp_path, "id,text,kind\n,Go.,Response\n2,Stay.,Comment") == ["Go.", "Stay."]
    assert texts(tmp_path, "name,text,\n,Go.,see me\nBo,Stay.,") == ["Go.", "Stay."]


def with_columns(order, content=SURVEY):
    return "\n".join(",".join(line.split(",")[place] for place in order) for line in content.splitlines())


@pytest.mark.parametrize(
    "order",
    [(7, 6, 5, 4, 3, 2, 1, 0), (7, 6, 5, 4, 3, 2, 1), (3, 2, 1, 0), (0, 2, 1, 3), (7, 4, 1, 0)],
    ids=["reversed", "reversed without ids", "a choice first", "the text among the choices", "ids last"],
)
def test_a_choice_that_was_moved_away_from_its_question_is_refused(tmp_path, order):
    with pytest.raises(InputError, match=r"columns seem to have been moved.*write the question above"):
        texts(tmp_path, with_columns(order), text_column="Why?")


@pytest.mark.parametrize(
    "content",
    [
        with_columns((1, 2, 3, 7)),
        with_columns((0, 7, 2, 3, 1)),
        with_columns((7, 3, 2, 1, 0), SURVEY.replace("travel?,,", "travel?,How do you travel?,")),
    ],
    ids=["without ids", "whole questions moved", "the question above each column"],
)
def test_columns_may_be_moved_while_each_choice_keeps_its_question(tmp_path, content):
    _, second = argmine.read(save(tmp_path, {"a.csv": content}), text_column="Why?")
    assert (second.metadata["how do you travel?"], second.metadata["age"]) == ("Boat", "31")
