import csv

import numpy as np
import pytest
from PIL import Image, ImageOps

from days.drawn import plants_in, tray
from rgbdseg import PotGrid, Segmentation
from rgbdseg.batch import Outcome, growth, open_results, segment_folder
from rgbdseg.batch.revising import Snapshot, save_checked
from rgbdseg.io.images import encode_color, read_image
from rgbdseg.io.plant_names import read_plant_names

NAMES = """Position;Line;Treatment;date
A1;007;dry;May
A2;gone;dry;
a3;=1+1;wet;
5;Müller $\\x$;wet;
"""


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def days(tmp_path):
    def write(**pictures):
        (tmp_path / "days").mkdir(exist_ok=True)
        for name, day in pictures.items():
            (tmp_path / f"days/{name}.png").write_bytes(encode_color(day.color))
        return tmp_path / "days"

    return write


@pytest.fixture
def curves(monkeypatch):
    """Those of the last plot, which is not drawn."""
    drawn = []

    def note(given, **_):
        drawn[:] = given
        return repr(given).encode()

    monkeypatch.setattr(growth, "draw_curves", note)
    monkeypatch.setattr(growth, "draw_sheet", lambda pictures: repr(pictures).encode())
    return drawn


def test_from_a_folder_of_days_to_tables_and_pictures(days, tmp_path, command):
    folder = days(**{"t_28.03.2024": tray(2, empty=[2]), "t_01.04.2024": tray(4, empty=[2], shift=9)})
    (tmp_path / "pots.csv").write_text(NAMES, encoding="utf-8-sig")
    words = "segment", folder, "--method", "leaves", "--grid", "2x3", "--names", tmp_path / "pots.csv"
    assert command(*words, "-o", tmp_path / "out")[::2] == (0, "")
    table = rows(tmp_path / "out/plants.csv")
    assert [(row["date"], row["day"]) for row in table[::5]] == [("2024-03-28", "0"), ("2024-04-01", "4")]
    named = [
        ("A1", "007", "May"),
        ("A3", "'=1+1", ""),
        ("B1", "", ""),
        ("B2", "Müller $\\x$", ""),
        ("B3", "", ""),
    ]
    assert [(row["position"], row["Line"], row["user_date"]) for row in table] == 2 * named
    assert {row["Line"] for row in rows(tmp_path / "out/segments.csv") if row["plant_id"] == "1"} == {"007"}
    for name in ("growth.png", "plants.png", "t_01.04.2024/plants.png"):
        assert read_image(tmp_path / "out" / name).std() > 10

    (tmp_path / "out/growth.png").write_bytes(b"my own figure")
    status, _, errors = command(*words, "-o", tmp_path / "out")
    assert status == 1 and "growth.png" in errors and "--overwrite" in errors


@pytest.mark.parametrize("orientation", [3, 6, 7, 8])
def test_the_grid_is_as_a_viewer_shows_the_picture(orientation, tmp_path, curves):
    stored, tags = tray(2, empty=[1, 2]), Image.Exif()
    tags[274] = orientation
    (tmp_path / "days").mkdir()
    Image.fromarray(stored.color).save(tmp_path / "days/a.jpg", exif=tags, quality=95)
    pots = Image.fromarray(np.uint8([[0, 0, 1], [1, 1, 1]]))
    pots.getexif()[274] = orientation
    shown = np.array(ImageOps.exif_transpose(pots))
    segment_folder(tmp_path / "days", tmp_path / "out", method="leaves", grid=shown.shape)
    assert [int(row["plant_id"]) for row in rows(tmp_path / "out/plants.csv")] == list(
        np.flatnonzero(shown) + 1
    )


def test_trays_that_the_names_do_not_tell_apart_are_pointed_out(days, tmp_path, command, curves):
    times = "20240313_090000", "20240313_090112", "20240314_090500"
    printed = command(
        "segment", days(**dict.fromkeys(times, tray(1, 1, 1))), "--method", "leaves", "-o", tmp_path / "out"
    )[1]
    assert "'20240313_090000' and '20240313_090112' were taken minutes apart" in printed


def test_series_share_neither_ids_nor_curves(days, tmp_path, curves):
    folder = days(day1_a=tray(1, 1, 2), day1_b=tray(3, 1, 1), day3_a=tray(3, 1, 2), day3_b=tray(5, 1, 1))
    segment_folder(folder, tmp_path / "out", method="leaves", track=True, mm_per_pixel=0.5)
    assert [(curve.title, curve.points[:, 0].tolist()) for curve in curves] == [
        (title, [1, 3]) for title in ("a: plant 1", "a: plant 2", "b: plant 1")
    ]
    assert all(curve.points[0, 1] < curve.points[1, 1] for curve in curves)
    days(day1_a=tray(2, 1, 2))
    again = segment_folder(folder, tmp_path / "out", method="leaves", track=True, mm_per_pixel=0.5)
    assert again == Outcome(written=2, reused=2)


def test_without_tracking_no_curve_pretends_to_be_of_one_plant(days, tmp_path, curves):
    segment_folder(days(day1=tray(1), day3=tray(3)), tmp_path / "out", method="leaves")
    table = rows(tmp_path / "out/plants.csv")
    totals = [[day, sum(int(row["area_px"]) for row in table if row["day"] == str(day))] for day in (1, 3)]
    assert [(curve.title, curve.points.tolist()) for curve in curves] == [("all plants", totals)]


def test_an_unclear_order_of_days_is_not_tracked(days, tmp_path):
    folder = days(**{"01-04-2024": tray(1), "02-03-2024": tray(2)})
    with pytest.raises(ValueError, match="--date-order"):
        segment_folder(folder, tmp_path / "out", method="leaves", track=True)
    assert not (tmp_path / "out").exists()


def test_a_correction_reaches_the_plot_and_then_the_later_days(days, tmp_path, curves):
    folder, out = days(day1=tray(1, 1, 2), day2=tray(2, 1, 2), day3=tray(3, 1, 2)), tmp_path / "out"
    segment_folder(folder, out, method="leaves", track=True)
    batch = open_results(out)
    result = batch[1].load()
    save_checked(result.regroup(np.flatnonzero(result.plant_of == 2), 9), Snapshot.take(batch[1]), batch)
    assert {curve.title: curve.checked.tolist() for curve in curves} == {
        "plant 1": [False, True, False],
        "plant 2": [False, False],
        "plant 9": [True],
    }
    index = (out / "day2/result.json").read_bytes()
    for written in (1, 0):
        assert segment_folder(folder, out, method="leaves", track=True).written == written
    assert [row["day"] for row in rows(out / "plants.csv") if row["plant_id"] == "9"] == ["2", "3"]
    assert (out / "day2/result.json").read_bytes() == index


def test_a_first_frame_that_was_corrected_in_python_keeps_its_ids(days, tmp_path, curves):
    folder, out = days(day1=tray(2), day2=tray(3)), tmp_path / "out"
    segment_folder(folder, out, method="leaves", track=True)
    result = open_results(out)[0].load()
    result.regroup(np.flatnonzero(result.plant_of == 1), 9).save(out / "day1")
    segment_folder(folder, out, method="leaves", track=True)
    assert [row["plant_id"] for row in rows(out / "plants.csv")] == 2 * list("234569")


def test_a_frame_that_was_checked_before_tracking_is_renumbered_and_keeps_its_outlines(
    days, tmp_path, curves
):
    second = tray(3, empty=[1])
    folder, out = days(day1=tray(2, empty=[1]), day2=second), tmp_path / "out"
    segment_folder(folder, out, method="leaves")
    batch = open_results(out)
    corrected = batch[1].load().remove([5])
    save_checked(corrected, Snapshot.take(batch[1]), batch)
    assert list(segment_folder(folder, out, method="leaves", grid="2x3").edited) == ["day2"]
    kept = Segmentation.load(out / "day2", corrected.frame)
    assert kept.checked and np.array_equal(kept.objects > 0, corrected.objects > 0)
    assert plants_in(second, kept) == {pot: pot for pot in range(2, 7)}


@pytest.mark.parametrize(
    "text",
    [
        "position,name\nA2,x\nB01,y\n",
        "Tray 1 layout\n\nRow\tColumn\tname\n1\t2\tx\nb\t1.0\ty\n,\n".replace(",", "\t\t"),
        "name;Pot\nx;2\ny;4\nname;Pot\n",
        "tray,well,name\nT7,r1c2,x\nT7,2-1,y\n",
        ",1,2,3\nA,,x,\nB,y,,\n",
    ],
)
def test_names_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "n.csv").write_text(text)
    names = read_plant_names(tmp_path / "n.csv", PotGrid(2, 3), {""})
    assert names.columns[-1] == "name"
    assert [names.of("", pot)[-1] for pot in range(1, 7)] == ["", "x", "", "y", "", ""]


def test_names_by_series(tmp_path):
    (tmp_path / "n.csv").write_text("plant,line\n11,Col-0\nplant17,Ler\n30,unused\n")
    names = read_plant_names(tmp_path / "n.csv", None, {"plant1", "plant11", "plant17"})
    assert [names.of(series, 1) for series in ("plant1", "plant11", "plant17")] == [
        ("",),
        ("Col-0",),
        ("Ler",),
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"position,name\nC1,x\n", "line 2: 'C1' is no pot of a 2x3 grid"),
        (b"row,column,name\n0,1,x\n", "line 2: '0 1' is no pot"),
        (b"position,name\nA1,x\n1,y\n", "line 3: an earlier row"),
        (b"position,name\nA1,x,y\n", "line 2 has more cells"),
        (b"position,name\nA1,M\xfcller\n", "line 2 is not UTF-8"),
        (b"name,treatment\nx,y\n", "whose header names a column position"),
        (b"PK\x03\x04\x00", "must be a CSV file"),
        (b"tray,position,name\n8,A1,x\n9,A1,y\n", "names none of the plants"),
    ],
)
def test_a_bad_table_of_names_is_refused_with_its_cause(tmp_path, data, cause):
    (tmp_path / "n.csv").write_bytes(data)
    with pytest.raises(ValueError, match=cause):
        read_plant_names(tmp_path / "n.csv", PotGrid(2, 3), {"tray1"})
