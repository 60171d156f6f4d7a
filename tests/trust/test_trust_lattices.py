"""Which lattice files and symmetries are accepted, and where a fault is said to be."""

import pytest

from verifier.model.errors import Malformed
from verifier.model.lattice_file import load_lattice, parse_lattice
from verifier.model.text import decode

SQUARE = "name mine\nplanar yes\nperiod 1,0\nperiod 0,1\nsite 0,0: 0,1 1,0 0,-1 -1,0\n"
# A square lattice with a detour drawn above each horizontal edge.
DETOURS = "name detours\nperiod 2,0 0,1\nsite 0,0: 0,1 1,0 2,0 0,-1 -2,0 -1,0\nsite 1,0: 1,0 -1,0\n"


def test_the_degree_is_the_largest_at_any_site():
    assert parse_lattice(DETOURS + "planar yes", "file").degree == 6


def test_a_symmetry_of_a_planar_lattice_must_keep_or_reverse_every_order():
    """Turning the plane over maps the graph onto itself, but takes each detour below its edge."""
    parse_lattice(DETOURS + "planar yes\nsymmetry -1,0 0,1\nsymmetry 1,0 0,1", "file")
    parse_lattice(DETOURS + "planar no\nsymmetry 1,0 0,-1", "file")
    with pytest.raises(Malformed, match="line 6: this matrix is no symmetry"):
        parse_lattice(DETOURS + "planar yes\nsymmetry 1,0 0,-1", "file")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("name mine\n", "", "file: no 'name' line"),
        ("site", "// site", "file: no 'site' line"),
        ("period 1,0", "name other", "file, line 3: a second 'name' line"),
        ("period 1,0", "planar no", "file, line 3: a second 'planar' line"),
        ("period 1,0", "period", "file, line 3: expected one of"),
        ("period 1,0", "shift 1,0", "file, line 3: expected one of"),
        ("period 1,0", "period 10000,0", "file, line 3: '10000,0' is not a point"),
        ("period 1,0", "period 1_0,0", "file, line 3: '1_0,0' is not a point"),
        ("-1,0\n", "-1,0\n" + "symmetry 1,0 0,1\n" * 49, "file, line 3: a lattice has 1 to 64 sites and at most 48"),
        (
            "0,1 1,0 0,-1 -1,0",
            "0,1 1,1 1,0 1,-1 0,-1 -1,-1 -1,0 -1,1",
            "file, line 5: the order of the steps is wrong, at",
        ),
        ("0,1 1,0 0,-1 -1,0", "0,1 1,1 -1,-1 -1,0 1,0 0,-1", "file, line 5: the order of the steps is wrong: a face"),
        ("period 0,1", "period 1", "file, line 3: give d independent periods"),
    ],
    ids=range(12),
)
def test_a_fault_in_a_lattice_file_is_named_with_its_line(old, new, cause):
    with pytest.raises(Malformed) as caught:
        parse_lattice(SQUARE.replace(old, new), "file")
    assert str(caught.value).startswith(cause)


def test_a_lattice_is_a_standard_name_or_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own").write_text(SQUARE)
    assert [load_lattice(source).name for source in ("own", "./own", "Square")] == ["mine", "mine", "square"]
    for source, cause in [("hexagon", "neither a file nor one of"), ("lost.lattice", "No such file")]:
        with pytest.raises(Malformed, match=cause):
            load_lattice(source)


def test_a_byte_that_is_not_utf_8_is_named_with_its_line():
    with pytest.raises(Malformed, match="file, line 3: not UTF-8"):
        decode(b"\nname mine\nplanar \xff\n\n", "file")
