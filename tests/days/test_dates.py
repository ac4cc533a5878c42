from datetime import datetime, timezone

import pytest
from PIL import Image

from rgbdseg import read_frame
from rgbdseg.io.folders import list_frames
from rgbdseg.io.layout.dating import in_series
from rgbdseg.sensors import open_source


@pytest.fixture
def listed(tmp_path):
    def make(*names, exif=(), **options):
        for index, name in enumerate(names):
            path, tags = tmp_path / f"{name}.jpg", Image.Exif()
            path.parent.mkdir(parents=True, exist_ok=True)
            if exif:
                tags[306], tags[0x8769] = "2030:01:01 00:00:00", {36867: exif[index]}
            Image.new("RGB", (8, 8)).save(path, exif=tags)
        return list_frames(tmp_path, **options)

    return make


def dates(frames):
    return [files.date and files.date.strftime("%Y-%m-%d %H:%M:%S") for files in frames]


@pytest.mark.parametrize(
    ("name", "time"),
    [
        ("plant11_2024-03-13", "00:00:00"),
        ("2024-03-13_14_17_28", "14:17:28"),
        ("2024-03-13T14-17-28Z_tray2", "14:17:28"),
        ("IMG_20240313_141728", "14:17:28"),
        ("PXL_20240313_141728123.MP", "14:17:28"),
        ("IMG-20240313-WA0001", "00:00:00"),
        ("20240313141728", "14:17:28"),
        ("cam1_2024_03_13_14_17_28_00", "14:17:28"),
        ("2024-03-13_1417", "14:17:00"),
        ("2024.3.13 9h05", "09:05:00"),
        ("WhatsApp Image 2024-03-13 at 2.17.28 PM", "14:17:28"),
        ("tray 13.03.2024", "00:00:00"),
        ("03-13-2024_tray", "00:00:00"),
        ("13032024", "00:00:00"),
        ("13Mar2024", "00:00:00"),
        ("March 13, 2024", "00:00:00"),
        ("1710339448", "14:17:28"),
        ("2024-03-13_7412", "00:00:00"),
    ],
)
def test_dates_as_rigs_and_phones_write_them(listed, name, time):
    (files,) = listed(name)
    assert dates([files]) == [f"2024-03-13 {time}"]
    assert read_frame(files.color).timestamp == files.read().timestamp == files.date.timestamp()


@pytest.mark.parametrize(
    "name", ["000123", "00_01_002_03", "20241399", "2024-02-30", "d435_1920x1080", "240313"]
)
def test_other_numbers_are_no_dates(listed, name):
    assert [(files.date, files.day, files.timestamp) for files in listed(name)] == [(None, None, None)]


def test_one_name_settles_day_and_month_for_all_and_dates_set_the_order(listed):
    frames = listed("a_01-04-2024", "a_28-03-2024", "a_02-04-2024")
    assert [date[:10] for date in dates(frames)] == ["2024-03-28", "2024-04-01", "2024-04-02"]


@pytest.mark.parametrize("year", ["2024", "24"])
def test_day_and_month_are_never_guessed(listed, year):
    names = f"01-04-{year}", f"02-03-{year}"
    frames = listed(*names)
    assert dates(frames) == [None, None] and "--date-order" in frames.notes.unclear_date
    assert read_frame(frames[0].color).timestamp is None
    assert [date[:10] for date in dates(listed(date_order="dmy"))] == ["2024-03-02", "2024-04-01"]
    assert [date[:10] for date in dates(listed(date_order="mdy"))] == ["2024-01-04", "2024-02-03"]
    assert listed(date_order="none").notes.unclear_date is None


@pytest.mark.parametrize(
    "form",
    ["day{}", "p1_Day_{:02}", "p1Day{}", "{}dap", "x_{}_DAS", "D{:02}_d435", "{}dpi", "e20240301_day{}"],
)
def test_day_numbers(listed, form):
    frames = listed(form.format(10), form.format(3))
    assert [(files.day, files.timestamp, files.date) for files in frames] == [
        (3, 3 * 86400, None),
        (10, 10 * 86400, None),
    ]
    assert frames[0].series == frames[1].series


def test_exif_orders_a_cameras_pictures(listed):
    frames = listed("IMG_0001", "IMG_9998", exif=["2024:03:14 09:00:00", "2024:03:13 14:17:28"])
    assert dates(frames) == ["2024-03-13 14:17:28", "2024-03-14 09:00:00"]
    assert frames[0].series == frames[1].series
    assert (
        read_frame(frames[0].color).timestamp
        == datetime(2024, 3, 13, 14, 17, 28, 0, timezone.utc).timestamp()
    )


def test_a_name_outranks_a_cameras_wrong_clock(listed):
    frames = listed("2024-03-13", "2024-03-14", exif=["2000:01:01 00:00:07", "2024:03:14 09:00:00"])
    assert dates(frames) == ["2024-03-13 00:00:00", "2024-03-14 09:00:00"]


def test_days_are_not_played_in_real_time(listed, tmp_path):
    listed("2024-03-13", "2024-03-14")
    assert [frame.timestamp for frame in open_source(tmp_path)] == [0, 1 / 30]


@pytest.mark.parametrize(
    "series",
    [
        [["plant11_2019-10-31", "plant11_2019-11-01"], ["plant17_2019-10-31", "plant17_2019-11-01"]],
        [["2024-03-13_0001", "2024-03-14_0001"], ["2024-03-13_0002", "2024-03-14_0002"]],
        [["plant1_2024-03-13"], ["plant2_2024-03-14"]],
        [
            ["t1_20240313_0900_0412", "t1_20240314_0901_0430"],
            ["t2_20240313_0901_0413", "t2_20240314_0907_0431"],
        ],
        [["28.03.2024/a", "01.04.2024/a"], ["28.03.2024/b", "01.04.2024/b"]],
        [["day2/color", "day10/color"]],
        [["1/color", "2/color"]],
        [["a/1", "a/2"], ["b/1", "b/2"]],
        [["maize_plant1_D00", "maize_plant1_D01"], ["maize_plant3_D00"], ["tomato1_plant1_D04"]],
        [[f"0{camera}_00_00{day}_03" for day in range(3)] for camera in range(2)],
        [[f"0{plant}_00{day}_0{hour}" for day in range(3) for hour in (0, 3)] for plant in range(2)],
        [[f"pot{pot}_{day}" for day in range(2)] for pot in range(3)],
        [["plant_0", "plant_1", "plant_2"]],
        [["a", "b", "c"]],
        [[f"2024-03-13_{number:06}" for number in (58, 59, 60, 61)]],
    ],
)
def test_series_are_told_apart(listed, series):
    found = {}
    for files in in_series(listed(*(name for own in series for name in own))):
        found.setdefault(files.series, []).append(files.name)
    expected = [[name.removesuffix("/color").replace("/", "_") for name in own] for own in series]
    assert list(found.values()) == expected


def test_the_series_of_real_sets(data):
    for name, count in [("komatsuna_days", 9), ("arabidopsis_days", 2), ("lettuce", 1), ("scans", 15)]:
        assert len({files.series for files in list_frames(data / "plants" / name)}) == count
