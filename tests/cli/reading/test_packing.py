"""gzip, bzip2, xz, zstd and zip."""

import bz2
import gzip
import io
import lzma
import random
import struct
import tarfile
import zipfile
from functools import partial

import numpy as np
import polars as pl
import pyarrow as pa
import pytest

from ordstat._cli.messages import InputError
from ordstat._cli.reading.files import packing, source
from tests.cli.reading.files import npy, saved, xls, xlsx

TEXT = b"ms\n4\n1\n7\n"
NOISE = random.Random(1).randbytes(2**18).hex("\n", 8).encode() + b"\n"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    def write(stream):
        with zipfile.ZipFile(stream, "w", method) as archive:
            for name, content in files.items():
                archive.writestr(name, content)

    return saved(write)


def with_entry(archive, offset, form, value):
    """A zip archive with another value in a field of its last file's entry in the directory."""
    changed = bytearray(archive)
    struct.pack_into(form, changed, archive.rindex(b"PK\1\2") + offset, value)
    return bytes(changed)


COMPRESSIONS = {
    "gzip": partial(gzip.compress, mtime=0),
    "bzip2": partial(bz2.compress, compresslevel=1),
    "xz": partial(lzma.compress, preset=0),
    "zstd": partial(pa.compress, codec="zstd", asbytes=True),
}
PACKINGS = COMPRESSIONS | {"zip": lambda content: zipped({"log.csv": content})}
each_compression = pytest.mark.parametrize("name", COMPRESSIONS)
each_packing = pytest.mark.parametrize("name", PACKINGS)


@each_packing
@pytest.mark.parametrize("command", ["rolling", "stream"])
@pytest.mark.parametrize("block", [3, source.BLOCK])
def test_each_packing_is_read_from_a_file_and_from_a_pipe(cli, monkeypatch, name, command, block):
    monkeypatch.setattr(source, "BLOCK", block)
    packed = PACKINGS[name](TEXT)
    assert cli(f"{command} data -w 1", packed).numbers("ms") == [4, 1, 7]
    assert cli(f"{command} -w 1", stdin=packed).numbers("ms") == [4, 1, 7]


@each_packing
def test_any_format_may_be_packed(read, name):
    rows = [["ms"], [4], [1], [7]]
    frame = pl.DataFrame({"ms": [4, 1, 7]})
    files = [saved(frame.write_parquet), saved(frame.write_ndjson), xlsx(s=rows), xls(s=rows)]
    files += [npy(np.array([(4,), (1,), (7,)], [("ms", "i4")])), TEXT.decode().encode("utf-16")]
    for content in [*files, gzip.compress(TEXT), zipped({"a": TEXT})]:
        assert read(PACKINGS[name](content)).numbers("ms") == [4, 1, 7]


@pytest.mark.parametrize("command", ["rolling", "stream"])
def test_the_name_does_not_decide(cli, command):
    for content in (TEXT, bz2.compress(TEXT)):
        assert cli(f"{command} a.gz -w 1", **{"a.gz": content}).numbers("ms") == [4, 1, 7]


@pytest.mark.parametrize("title", ["BZh", "BZh91", "PK", "ARROW1", "FEA1", "P*M"])
def test_a_text_that_starts_like_a_magic_number_is_text(read, title):
    assert read(f"{title}\n4\n1\n").numbers(title) == [4, 1]


@each_compression
def test_all_members_are_read(read, name):
    members = map(COMPRESSIONS[name], [b"", b"ms\n4", b"5\n", b"", b"6\n"])
    assert read(b"".join(members)).numbers("ms") == [45, 6]


def test_skippable_frames_of_zstd_are_passed_over(read):
    skippable, pack = struct.pack("<III", 0x184D2A50, 4, 0), COMPRESSIONS["zstd"]
    assert read(skippable + pack(TEXT) + skippable + pack(b"2\n")).numbers("ms") == [4, 1, 7, 2]


@each_packing
@pytest.mark.parametrize("command", ["rolling", "stream"])
def test_data_that_is_cut_short_is_refused(cli, name, command):
    packed = PACKINGS[name](TEXT)
    for end in (12, len(packed) - 1):
        refusal = cli(f"{command} data -w 1", packed[:end]).refusal
        assert refusal.startswith(f"data: the {name} data is damaged or cut short")


@each_compression
@pytest.mark.parametrize("at", [0, 4])
def test_a_damaged_later_member_is_not_taken_for_the_end(read, name, at):
    packed = COMPRESSIONS[name](TEXT)
    later = packed[:at] + b"\xff" * 8 + packed[at + 8 :]
    assert f"the {name} data is damaged" in read(packed + later).refusal


def test_what_a_desktop_adds_to_a_zip_archive_is_passed_over(read):
    others = ["out/", "__MACOSX/out/._a.csv", "out/.DS_Store", ".hidden", "out/Thumbs.db"]
    assert read(zipped(dict.fromkeys(others, "") | {"./out/a.csv": TEXT})).numbers("ms") == [
        4,
        1,
        7,
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"a.csv": TEXT, "b/c.csv": TEXT}), 'several files ("a.csv", "b/c.csv"); unpack it'),
        (zipped({}), "no file of data"),
        (zipped({"a": TEXT}, zipfile.ZIP_BZIP2), "another method than deflate"),
        (with_entry(zipped({"a": TEXT}), 8, "<H", 1), "with a password"),
        (with_entry(zipped({"a": TEXT}), 24, "<I", 5), "more than its stated size"),
        (with_entry(zipped({"a": TEXT}), 16, "<I", 0), "the zip data is damaged"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "no Excel workbook"),
        (zipped({"mimetype": "", "content.xml": ""}), "save its table as xlsx or CSV"),
        (gzip.compress(gzip.compress(gzip.compress(gzip.compress(TEXT)))), "limit of 3 layers"),
        (b"7z\xbc\xaf\x27\x1c", "unpack it first"),
        (b"FEA1\0\0\0\0", "Feather of version 1"),
    ],
    ids=range(11),
)
def test_what_cannot_be_unpacked_is_named(read, content, message):
    assert message in read(content).refusal


@pytest.mark.parametrize("mode", ["w", "w:gz", "w:xz"])
@pytest.mark.parametrize("form", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_a_tar_archive_is_not_read_as_text(cli, mode, form):
    def write(stream):
        with tarfile.open(fileobj=stream, mode=mode, format=form) as archive:
            member = tarfile.TarInfo("a.csv")
            member.size = len(TEXT)
            archive.addfile(member, io.BytesIO(TEXT))

    for command in ("rolling", "stream"):
        assert "it is a tar archive" in cli(f"{command} data -w 1", saved(write)).refusal


def test_arrow_data_is_known_by_its_start():
    frame = pl.DataFrame({"x": [1]})
    assert source.Source("", saved(frame.write_ipc)).form() == "arrow"
    assert source.Source("", gzip.compress(saved(frame.write_ipc_stream))).form() == "arrow stream"


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(packing, "STRETCH", 2**19)
    monkeypatch.setattr(packing, "HIGHEST_RATIO", 10)
    monkeypatch.setattr(packing, "_STEP", 2**12)


def handed_on(packed):
    """How many bytes a reader gets before the refusal, and the refusal."""
    size = 0
    try:
        for chunk in source.Source("", packed).chunks(2**12):
            size += len(chunk)
    except InputError as error:
        return size, str(error)
    return size, None


@each_packing
@pytest.mark.parametrize("start", [b"", NOISE], ids=["at once", "after an innocent start"])
@pytest.mark.parametrize("outer", [bytes, COMPRESSIONS["zstd"]], ids=["alone", "nested"])
def test_a_bomb_is_refused_before_a_reader_sees_it(small_limits, name, start, outer):
    size, refusal = handed_on(outer(PACKINGS[name](start + b"1\n" * 2**20)))
    assert "unpacks to more than the limit of 4 GiB, or of 10 times its size" in refusal
    assert size < len(start) + 2**17


@each_packing
def test_a_short_stretch_of_repeats_is_no_bomb(small_limits, name):
    content = NOISE + b"1\n" * 2**17 + NOISE[::-1]
    assert handed_on(PACKINGS[name](content)) == (len(content), None)


@each_packing
def test_the_limit_on_size_is_exact_for_a_small_file(monkeypatch, name):
    packed = PACKINGS[name](NOISE)
    monkeypatch.setattr(packing, "LARGEST_UNPACKED", len(NOISE))
    assert handed_on(packed) == (len(NOISE), None)
    monkeypatch.setattr(packing, "LARGEST_UNPACKED", len(NOISE) - 1)
    assert "it unpacks to more than the limit" in handed_on(packed)[1]


@each_compression
def test_a_vast_file_is_judged_by_a_part(small_limits, monkeypatch, name):
    monkeypatch.setattr(packing, "LARGEST_UNPACKED", 10 * len(NOISE))
    size, refusal = handed_on(COMPRESSIONS[name](NOISE) * 20)
    assert refusal.startswith("to judge by a part, it unpacks to more than the limit")
    assert size < len(NOISE)


@each_compression
def test_a_stream_has_no_limit_on_its_size_but_one_on_its_ratio(
    cli, small_limits, monkeypatch, name
):
    monkeypatch.setattr(packing, "LARGEST_UNPACKED", 4)
    assert cli("stream data -w 1", COMPRESSIONS[name](TEXT)).numbers("ms") == [4, 1, 7]
    assert (
        "10 times its size" in cli("stream data -w 1", COMPRESSIONS[name](b"1\n" * 2**20)).refusal
    )


@pytest.mark.parametrize("command", ["rolling", "stream"])
def test_endless_empty_lines_are_refused(cli, command):
    packed = gzip.compress(b"\n" * 2**23)
    assert "blank for more than the limit" in cli(f"{command} data -w 1", packed).refusal
