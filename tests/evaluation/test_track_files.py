import pytest

from forensics.errors import UsageError
from forensics.evaluation.track_files import read_tracks

MOT = "1,4,10.5,20,30,40,1,-1,-1,-1\n2,4,12,20,30,40,1,-1,-1,-1\n"
MOLINA = "1,4,10.5,40.5,20,60,1\n2,4,12,42,20,60,2\n"


def read(tmp_path, text, layout=None):
    path = tmp_path / "boxes.txt"
    path.write_bytes(text.encode())
    return read_tracks(path, layout)


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        (MOT, "mot"),
        ("\ufeff" + MOT.replace("\n", "\r\n\r\n"), "mot"),
        (MOT.replace(",", ";").replace(".", ","), "mot"),
        (MOT.replace(",", " "), "mot"),
        ("id,frame,bb_left,bb_top,bb_width,bb_height\n4,1,10.5,20,30,40\n4,2,12,20,30,40", "mot"),
        (MOLINA, "molina"),
        (MOLINA.replace(",", "   "), "molina"),
        (MOLINA.replace(",", "\t"), "molina"),
        ("Frame,Track ID,Min X,Max X,Min Y,Max Y,Line\n" + MOLINA, "molina"),
    ],
)
def test_every_spelling_gives_the_same_boxes(tmp_path, text, layout):
    file = read(tmp_path, text)
    assert file.layout == layout
    assert (file.boxes.frames.tolist(), file.boxes.identities.tolist()) == ([1, 2], [4, 4])
    assert file.boxes.boxes.tolist() == [[10.5, 20, 30, 40], [12, 20, 30, 40]]
    assert file.counted.all()


def test_a_confidence_of_zero_is_not_counted_and_not_a_line_number(tmp_path):
    file = read(tmp_path, "1,1,0,0,5,5,0\n2,1,0,0,5,5,1\n")
    assert (file.layout, file.counted.tolist()) == ("mot", [False, True])


def test_a_stated_layout_wins(tmp_path):
    assert read(tmp_path, MOLINA, "mot").boxes.boxes[0].tolist() == [10.5, 40.5, 20, 60]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MOT + "2,4,1,1,1,1,1,-1,-1,-1", "line 3: id is '4', which already has a box"),
        (MOT + "3,4,1,1,-2,1,1,-1,-1,-1", "line 3: column 5 is '-2', but a size"),
        (MOT + "3.5,4,1,1,1,1,1,-1,-1,-1", "line 3: frame is '3.5', but must be a whole"),
        (MOT + "3,4,nan,1,1,1,1,-1,-1,-1", "line 3: column 3 is 'nan'"),
        (MOT + "3,4,1e999,1,1,1,1,-1,-1,-1", "line 3: column 3 is '1e999'"),
        (MOLINA + "3,4,9,8,1,2,3", "line 3: column 4 is '8', which is less than its minimum"),
        ("1,4,ten,20,30,40,1\n" + MOLINA, "line 1: column 3 is 'ten'"),
        ("1 4 1 2 3 4 1\n\n2 4 1 2\n", "line 3 has fewer than seven numbers"),
        ("frame,id,x,y\n1,1,5,5\n", "no column named left"),
    ],
)
def test_a_fault_is_named(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, text)
