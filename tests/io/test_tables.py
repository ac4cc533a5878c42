import numpy as np
import pytest

from rgbdseg.calibration.pairs import read_pairs
from rgbdseg.io.timestamps import read_timestamps

PLAIN = "ir_x,ir_y,depth,color_x,color_y\n519,241,0.6,497.125,241\n403,284,0.8,386.5,284\n"


@pytest.fixture
def table(tmp_path):
    def write(text):
        (tmp_path / "table.csv").write_bytes(text.encode())
        return tmp_path / "table.csv"

    return write


@pytest.mark.parametrize(
    "text",
    [
        PLAIN.upper(),
        PLAIN.replace(",", " , "),
        PLAIN.replace(",", ";"),
        PLAIN.replace(",", ";").replace(".", ","),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", "   "),
        PLAIN.replace("\n", "\r\n,,,,\r\n  \r\n"),
        PLAIN.replace("\n", ",\r"),
        "\ufeffsep=,\nPicked on Monday\n\n" + PLAIN.replace("color_", "Colour "),
        "# " + PLAIN + "# the end, at last\n",
    ],
)
def test_tables_as_they_are_saved(table, text):
    np.testing.assert_array_equal(
        read_pairs(table(text)), [[519, 241, 0.6, 497.125, 241], [403, 284, 0.8, 386.5, 284]]
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN.replace("0.8", ""), "line 3 has nothing in column depth"),
        (PLAIN.replace("\n403", "\n\n403").replace("0.8", "80 cm"), "line 4 has '80 cm' in column depth"),
        (PLAIN.replace("0.8", "nan"), "line 3 has 'nan'"),
        (PLAIN.replace("0.6", "0,6"), "line 2 has more cells"),
        (PLAIN.replace("497.125", '"1,497"'), "line 2 has '1,497'"),
        (PLAIN.replace("depth", "depth,Depth"), "two columns named depth"),
        (PLAIN.replace("depth", "z"), "header"),
    ],
)
def test_a_bad_row_is_named(table, text, message):
    with pytest.raises(ValueError, match=message):
        read_pairs(table(text))


def test_rows_find_their_frames(table):
    path = table("Name;Timestamp\n99;3,3\ncolor/a.png;0\n1;4\n01;5\n")
    assert read_timestamps(path, ["099", "a", "1", "01", "b"]) == [3.3, 0, 4, 5, None]
    with pytest.raises(ValueError, match="line 3 gives 'a' another time than line 2"):
        read_timestamps(table("name,timestamp\na,1\na,2\n"), ["a"])
