"""A first row is a header or a record. Where it could be either, a message says which it was taken for."""

import pytest

from barm_files import Delimited


@pytest.fixture
def read(tmp_path):
    def read(*lines):
        (tmp_path / "list.csv").write_text("\n".join(lines), encoding="utf-8")
        return Delimited().read(str(tmp_path / "list.csv"))

    return read


@pytest.mark.parametrize(
    "lines",
    [
        ["Orla Venn", "Wu Zhao", "Petra Holm"],
        ["Holm, Petra", "Venn, Orla", "Adair, Yusuf"],
        ["Oslo", "Rome", "Quito"],
        ["Kestrel Trading Company", "Marlow Ltd", "Brightwell"],
        ["The Da Vinci Code", "Emma", "Call Me by Your Name", "Bleak House"],
        ["name@example.org", "wu@example.org"],
        ["8 Alder Row", "12 Elm Way"],
        ["00731", "00732"],
        ["Turntable PX-350 with belt drive", "Speaker system"],
        ["王小明", "李华"],
    ],
    ids=lambda lines: lines[0],
)
def test_a_list_with_no_header_keeps_its_first_record(read, caplog, lines):
    assert read(*lines).to_dict(as_series=False) == {"column_1": lines}
    assert f"line 1, {lines[0]!r}, is read as a record" in caplog.text


@pytest.mark.parametrize(
    "header",
    ["name", "Company Name", "Trading Name", "FIRMA", "customerName", "Name of the firm", "Raison sociale", "姓名"],
)
def test_a_header_is_known_by_its_words(read, caplog, header):
    assert read(header, "Marlow Ltd", "Kestrel").columns == [header]
    assert not caplog.text


@pytest.mark.parametrize("header", ["species", "Debtor", "Whom do you bank with?"])
def test_an_unknown_header_that_is_unlike_the_records_is_named(read, caplog, header):
    assert read(header, "Marlow Ltd", "Kestrel Marine").columns == [header]
    assert f"{header!r}, is read as the header" in caplog.text


@pytest.mark.parametrize("top", [["Spring mailing"], ["Customer list", ""], ["Members", "May 2024", ""]])
def test_a_title_above_one_column(read, top):
    assert read(*top, "name", "Orla Venn").to_dict(as_series=False) == {"name": ["Orla Venn"]}


@pytest.mark.parametrize(
    "lines",
    [["1,Ann", "2,Bo"], ["Ann,1984-03-17", "Bo,1990-01-02"], ["Ann,Oslo", "Bo,Oslo"], ["Ann,a@x.org", "Bo,b@y.org"]],
)
def test_several_columns_with_no_header(read, lines):
    table = read(*lines)
    assert (table.columns, table.rows()) == (["column_1", "column_2"], [tuple(line.split(",")) for line in lines])


@pytest.mark.parametrize(
    "lines",
    [["0,1", "7,Ann"], ["country,2019", "Chad,2020"], ["Wer,Wann", "Ann,1984"], ["x,y", "Ann,Oslo"], ["x1,x2", "3,4"]],
)
def test_odd_headers_stay_headers(read, lines):
    assert read(*lines).columns == lines[0].split(",")


@pytest.mark.parametrize(
    "lines",
    [
        ["Price,Ann,1984-03-17", "Holm,Bo,1990-01-02"],
        ["r1,Little Oaks,9 Main Street,60617,Child Care,School", "r2,Elm House,12 Elm Way,60608,Head Start,Center"],
        ["7,Street,Oslo", "8,Holm,Rome"],
        ["Ann,Owner,Oslo", "Bo,Owner,Rome"],
    ],
)
def test_a_header_word_does_not_make_a_record_the_header(read, lines):
    assert read(*lines).rows() == [tuple(line.split(",")) for line in lines]


@pytest.mark.parametrize("lines", [["Price,Ann", "Holm,Bo"], ["Price", "Holm"], ["Ohio State University", "Elm Hall"]])
def test_a_header_word_that_may_be_a_value_is_named(read, caplog, lines):
    read(*lines)
    assert "is read as the header" in caplog.text


def test_the_second_name_of_a_list_is_no_header_under_a_title(read):
    assert read("Holm", "Price", "Venn").height == 3


@pytest.mark.parametrize(
    "top",
    [
        ["id,Name,,Address,,phone", ",First,Last,Street,Town,"],
        ["id,Name,,Address,,phone", "id,First,Last,Street,Town,phone"],
        ["Members", "", "id,Name,,Address,,phone", ",First,Last,Street,Town,"],
        [",Name,,Address,,", "id,First,Last,Street,Town,phone"],
        ["id,Name,,,,phone", ",First,Last,Street,Town,"],
    ],
)
def test_a_header_of_two_rows(read, top):
    table = read(*top, "1,Ann,Holm,8 Alder Row,Oslo,555 0141", "2,Bo,Venn,2 Elm Way,Rome,555 0199")
    assert (table.columns, table["id"].to_list()) == (["id", "First", "Last", "Street", "Town", "phone"], ["1", "2"])
