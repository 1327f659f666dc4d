"""A text file as people save it gives the same answer as a clean one."""

import gzip

import pytest

from ordstat._cli.reading.files import source
from ordstat._cli.reading.text import rows

CLEAN = "day,height\n2024-01-13,1.5\n2024-01-14,1022.25\n2024-01-15,\n2024-01-16,-3\n"
HEADER, *LINES = CLEAN.splitlines()
BODY = "\n".join(LINES) + "\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
FILLED = CLEAN.replace(",\n", ",NA\n")


def each_line(change, text=CLEAN):
    return "".join(change(line) + "\n" for line in text.splitlines())


FORMS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": FILLED.replace(",", "   "),
    "several tabs": FILLED.replace(",", "\t\t").replace("14\t\t", "14\t"),
    "aligned with an empty cell": each_line(lambda x: "{:12}{:>8}".format(*x.split(","))),
    "markdown": each_line(lambda x: f"| {x.replace(',', ' | ')} |", f"{HEADER}\n---,---:\n{BODY}"),
    "sep line": "sep=:\n" + CLEAN.replace(",", ":"),
    "decimal commas": GERMAN,
    "quoted decimal commas": each_line(lambda x: '"' + x.replace(";", '","') + '"', GERMAN),
    "decimal commas and spaces": FILLED.replace(",", " ").replace(".", ","),
    "thousands points": GERMAN.replace("1022", "1.022"),
    "thousands commas": CLEAN.replace("1022.25", '"1,022.25"'),
    "bom": "\ufeff" + CLEAN,
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian without a mark": CLEAN.encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "ctrl-z": CLEAN + "\x1a",
    "quotes": each_line(lambda x: '"' + x.replace(",", '","') + '"'),
    "padded quotes": each_line(lambda x: '"' + x.replace(",", '", "') + '"'),
    "padding": each_line(lambda x: " " + x.replace(",", " ,  ") + " "),
    "trailing separator": each_line(lambda x: x + ","),
    "trailing separator below the header": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "title": "Wave report, January 2024\n\n" + CLEAN,
    "padded title": "Wave report,\n,\n" + CLEAN,
    "details": "Station,46097\nDepth,80\n\n" + CLEAN,
    "another table above": "lat,lon,depth\n44.6,-124.3,80\n\n" + CLEAN,
    "comments": '# Exported: 2024-02-01, 12:00\n# a 5" buoy\n' + CLEAN,
    "a long preamble": "# remark 12\n" * 500 + CLEAN,
    "commented header": "# " + CLEAN,
    "comment among the rows": CLEAN.replace("2024-01-15", "# serviced, 2 days\n2024-01-15"),
    "units": f"{HEADER}\n,m\n{BODY}",
    "a row that is commented out": CLEAN.replace(
        "2024-01-15", "#2024-01-14,7\n# tide,5\n2024-01-15"
    ),
    "bracketed units": f"{HEADER}\n[date],[fathoms]\n{BODY}",
    "names of groups above": "Details,Values\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n") + ",\n  \n",
    "header said again": "\n".join([HEADER, *LINES[:2], "\ufeff" + HEADER, *LINES[2:]]),
    "header with units said again": f"{HEADER}\n,m\n{LINES[0]}\n{HEADER}\n,m\n{BODY[15:]}",
    "two lines of header said again": "".join(
        f"Details,Values\n{HEADER}\n{line}\n" for line in LINES
    ),
    "unnamed index and header said again": "".join(f",{HEADER}\n0,{line}\n" for line in LINES),
    "fields of a web server": "#Version: 1.0\n#Fields: " + FILLED.replace(",", " "),
    "code fence": f"```csv\n{CLEAN}```\n",
    "a line break in a cell": each_line(lambda x: x + ',"two\nlines"'),
    "a NUL in a cell": each_line(lambda x: x + ",note").replace("1.5,note", "1.5,no\0te")
    + "\n" * 99,
    "an inch mark": each_line(lambda x: x + ',5" buoy'),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "gzip of utf-16": gzip.compress(CLEAN.encode("utf-16")),
}


@pytest.mark.parametrize("flags", ["", "--column HEIGHT"])
@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_like_the_clean_file(read, form, flags):
    run = read(FORMS[form], flags)
    assert run.err == ""
    assert run.columns["day"] == ["2024-01-13", "2024-01-14", "2024-01-15", "2024-01-16"]
    assert run.numbers("height") == [1.5, 1022.25, None, -3]


@pytest.mark.parametrize("form", ["utf-16", "crlf", "cr", "bom", "gzip", "decimal commas"])
def test_chunks_may_end_anywhere(cli, monkeypatch, form):
    monkeypatch.setattr(source, "BLOCK", 7)
    for command in ("rolling", "stream"):
        run = cli(f"{command} -w 1", stdin=FORMS[form])
        assert run.numbers("height") == [1.5, 1022.25, None, -3]


@pytest.mark.parametrize(
    "text",
    ["3\n1\n4\n", "3 1 4\n", "3, 1, 4", "\n3\n\n1\n4", "# sizes: 3\n3\n1\n4\n", "[3, 1, 4]"],
)
def test_a_bare_list_keeps_its_first_number(read, text):
    assert read(text).columns["value"] == ["3", "1", "4"]


@pytest.mark.parametrize(
    ("text", "flags", "name", "values"),
    [
        ("NA\n1\n", "", "value", [None, 1]),
        ('x\n1\n""\n2\n', "", "x", [1, None, 2]),
        ("x\n-\n2\n", "", "x", [None, 2]),
        ("x\nms\n2\n", "", "x", [2]),
        ("d,n\nwhen,furlongs\n2024-01-01,1\n", "-c n", "n", [1]),
        ("price\n1,5\n2,25\n", "", "price", [1.5, 2.25]),
        ("1,5\n2\n", "", "value", [1.5, 2]),
        ("1,5\n2,7\n", "--decimal comma", "value", [1.5, 2.7]),
        ("1,5\n2,7\n", "--column 2", "column_2", [5, 7]),
        ("a,b\n1,5\n2,7\n", "--column b", "b", [5, 7]),
        (",0\n0,5\n1,7\n", "", "0", [5, 7]),
        ("id,size\n1,5\n2,7\n", "", "size", [5, 7]),
        ("date,2023,2024\n2024-01-01,5,7\n", "--column 2024", "2024", [7]),
        ("land,1990,2000\nx,5.5,7\ny,1.5,2\n", "--column 2000", "2000", [7, 2]),
        ("1990,2000\n5.5,7\n1.5,2\n", "--column 1990,2000", "2000", [7, 2]),
        ("2024-03-14 10:00:01,123\n2024-03-14 10:00:02,45\n", "", "column_2", [123, 45]),
        ("land,2023\nx,5\n", "--header-line 1", "2023", [5]),
        ("day\tflow\n20d\t14n\n2024-01-01\t7\n", "", "flow", [7]),
        ("by\tday\tflow\tcd\n5s\t20d\t14n\t10s\nUS\t2024-01-01\t7\tA\n", "-c flow", "flow", [7]),
        ("time,salt\nUTC,1e-3\n2024-01-01T00:00Z,35.5\n", "", "salt", [35.5]),
        ("Time,Mach\n(s),(1)\n0,0.5\n1,0.6\n", "-c Mach", "Mach", [0.5, 0.6]),
        ("a,b\n(2),(1)\n0,0.5\n", "-c b", "b", [-1, 0.5]),
        ("site,mm\nA,12.5\nB,30.1\n", "", "mm", [12.5, 30.1]),
        ("Rain by site, 2024\n\nsite,mm\nA,12.5\nB,30.1\n", "", "mm", [12.5, 30.1]),
        ("x,site\nNA,north\n7,south\n", "", "x", [None, 7]),
        ("a,b\n-,MM\n7,8\n", "--column a", "a", [None, 7]),
        ("a,b\n-,-\n7,8\n", "--column a", "a", [None, 7]),
        ("site,rain\n,mm\nnorth,7\n", "", "rain", [7]),
        ("site,missing\nnorth,7\n", "--column missing", "missing", [7]),
        ("Site 12, north\nx  site\n7  a\n8  b\n", "", "x", [7, 8]),
        ("Site 12, north\nx\n7,5\n8,5\n", "", "x", [7.5, 8.5]),
        ("site x day\na 7,5 Mon\nb 8,5 Tue\n", "", "x", [7.5, 8.5]),
        ("1m,5m\n0.5,0.25\n", "--column 5m", "5m", [0.25]),
        (
            "Wave height  Period\n1.5  8\n2.5  9\n",
            "--column wave_height",
            "Wave height",
            [1.5, 2.5],
        ),
        ("Hs (m) Tp (s)\n1.5 8\n", "--column tp", "Tp (s)", [8]),
        ("when size\n2024-01-01 10:00 5\n2024-01-01 11:00 6\n", "", "size", [5, 6]),
        ("host name\tload\nweb 1\t5\nweb 2\t6\n", "", "load", [5, 6]),
        ("room,n\n#general,5\n#random,6\n", "", "n", [5, 6]),
        ("a\tb\tn\nx\ty\t5\n\t#z\t6\nx\tw\t7\n", "", "n", [5, 6, 7]),
        ("a,b\n#N/A,5\n1,6\n", "--column b", "b", [5, 6]),
        ("name,n\nTotal,5\nTotal,6\n", "", "n", [5, 6]),
        ("Ho\u0308he\n5\n", "--column H\u00f6he", "Ho\u0308he", [5]),
        (
            "\u0432\u0435\u0441\n5\n".encode("cp1251"),
            "--encoding cp1251",
            "\u0432\u0435\u0441",
            [5],
        ),
    ],
)
def test_the_header_and_the_column_are_found(read, text, flags, name, values):
    assert read(text, flags).numbers(name) == values


@pytest.mark.parametrize(
    ("text", "values", "warning"),
    [
        ("name,n\na,1\nb,2\nTotal,3\n", [1, 2], 'line 4 ("Total 3") is left out as a total'),
        ("d,n\n2024-01-01,1\n\nSource: our buoy\n", [1], 'line 4 ("Source: our buoy")'),
        ("d,n\n2024-01-01,1\n2024-01-02\n2024-01-03,2\n", [1, None, 2], "line 3: fewer cells"),
        (
            "d,n\n" + "2024-01-01,1\n" * 3 + "\nn: count, daily\nd: day\n\nOffice, 2001-2020\n",
            [1, 1, 1],
            "with 2 more below it",
        ),
    ],
)
def test_no_row_is_left_out_silently(read, text, values, warning):
    run = read(text, "--column n")
    assert run.numbers("n") == values
    assert warning in run.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "data: it has no data"),
        ("\n \n", "data: it has no data"),
        ("day,height\n", "data: it has no rows of data"),
        ("1,5\n2,7\n", "--separator ',', or one number with --decimal comma"),
        (CLEAN + "2024-01-17,1,5\n", "data, line 6: 3 cells where the table has 2"),
        ("a b c\n1 2 3\n4 5 6\n10000000\n", "data, line 4: 1 cell where the table has 3"),
        (CLEAN + '2024-01-17,"1\n2024-01-18,2\n', "line 6: a quote opens here and is never closed"),
        (CLEAN + "\nsite,depth\nx,80\n", "line 7: another table starts here, with other names"),
        ("2024-03-14 10:00:01,123\n", "or one time with --separator none"),
        ("a,b\n1,2\n", 'several columns hold numbers: "a", "b"; choose with --column'),
        ("a,b\nx,y\n", 'no column of numbers among "a", "b"'),
        (bytes(100), "it is not text"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "the gzip data is damaged or cut short"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "not a readable xls workbook"),
    ],
)
def test_what_is_no_table_is_refused(read, text, message):
    assert message in read(text).refusal


def test_a_wrong_name_gets_the_nearest_right_ones(read):
    text = "WVHT,WSPD,MM,mm\n1,2,3,4\n"
    assert read(text, "-c WVTH").refusal == 'data: no column "WVTH"; the nearest: "WVHT"'
    assert read(text, "-c zzz").refusal.endswith('it has "WVHT", "WSPD", "MM", "mm"')
    assert read(text, "-c Mm").refusal.endswith("names several columns; give its number: 3 or 4")
    assert read(text, "-c mm").columns["mm"] == ["4"]


@pytest.mark.parametrize(
    "text",
    ["Title\n\nn,note\n1,a\n\n2,b\nx,c\n3,d\n", 'n,note\n1,"a\nb"\n# remark\n\n2,b\nx,c\n3,d\n'],
)
def test_a_bad_cell_has_the_line_that_an_editor_shows(read, text):
    message = 'data, line 7: "x" in column n is not a number (declare it with --missing "x")'
    assert read(text).refusal == message


@pytest.mark.parametrize("text", ["n\noops\n1\n2\n", "name,n\na,oops\nb,1\nc,2\n"])
def test_a_bad_cell_in_the_first_row_is_not_taken_for_units(read, text):
    assert 'line 2: "oops" in column n' in read(text, "--column n").refusal
    for cell in ("about 12", "#ERR!"):
        assert f'line 2: "{cell}" in column n' in read(text.replace("oops", cell)).refusal


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_line_past_the_limit_is_refused(read, monkeypatch, pack):
    monkeypatch.setattr(rows, "LONGEST_LINE", 2**20)
    assert "longer than the limit of 1 MiB" in read(pack(b"1\n" + b"2" * 2**21)).refusal


@pytest.mark.parametrize("command", ["rolling", "stream"])
@pytest.mark.parametrize(
    ("text", "line", "kept", "dropped"),
    [
        ("name,n\na,1\n//server/share,9\nb,2\n", 3, [1, 9, 2], [1, 2]),
        ("name,n\n# of items,9\na,1\nb,2\n", 2, [9, 1, 2], [1, 2]),
        ("id,n\n10,1\n#11,9\n12,2\n13,5\n", 3, [1, 9, 2, 5], [1, 2, 5]),
        ("d,n\n2024-01-01,1\n########,9\n2024-01-03,2\n", 3, [1, 9, 2], [1, 2]),
        ('s,n\na,1\n",7\n",9\nb,2\n', 3, [1, 7, 9, 2], [1, 9, 2]),
        ('s,t,n\na,b,1\n",",7\nb,c,2\n', 3, [1, 7, 2], [1, None, 2]),
        ('n,note\n1,"open\n2,b\n3,shut"\n4,d\n', 2, [1, 2, 3, 4], [1, 4]),
    ],
)
def test_a_row_that_a_mark_may_hide_needs_the_flag(cli, command, text, line, kept, dropped):
    flags = f"{command} data -w 1 -c n --no-time"
    refusal = cli(flags, text).refusal
    assert refusal.startswith(f"data, line {line}: ")
    assert "data with --doubtful-rows keep" in refusal
    assert cli(f"{flags} --doubtful-rows keep").numbers("n") == kept
    assert cli(f"{flags} --doubtful-rows drop").numbers("n") == dropped


@pytest.mark.parametrize("command", ["rolling", "stream"])
@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("12..5\n1\n2\n", "", 'line 1: "12..5" is ambiguous: the header with --header-line 1'),
        ("1,2,3\n4,5\n6,7\n8,9\n", "-c 2", "line 1: 3 cells where the table has 2"),
        ("1,5\n2,6\nid,n\n3,7\n", "-c n", 'line 1: "1,5" is ambiguous'),
        ("a,b\n<0.5,<0.5\n1,2\n3,4\n", "-c a", 'line 2: "<0.5" in column a is not a number'),
        ("Power\nd,n\na,1\nb,2\n\nGas\nd,n\na,50\n", "", 'line 6: "Gas" may begin a table'),
        ("d,n\na,1\nb,2\n\nd,2023\nc,50\n", "-c n", "line 5: another table starts here"),
        ("name,n\na,1\nb,2\nc,4\nLee, Ann,5\n", "", "line 5: 3 cells where the table has 2"),
    ],
)
def test_a_line_that_may_hold_a_value_is_never_passed_over(cli, command, text, flags, message):
    assert message in cli(f"{command} data -w 1 {flags}", text).refusal


@pytest.mark.parametrize("command", ["rolling", "stream", "stream --skip-bad-lines"])
@pytest.mark.parametrize("block", [30, 2**22])
def test_a_table_that_comes_in_turn_with_the_wanted_one_is_passed_over(
    cli, monkeypatch, command, block
):
    report = "cpu:  %user  %idle\n       {0}.50  90.00\n\n"
    report += "Device   tps\nsda    {0}0.00\nsdb    {0}1.00\n\n"
    text = "Linux 6.1 (box)\n\n" + "".join(map(report.format, "123"))
    monkeypatch.setattr(source, "BLOCK", block if command == "rolling" else 2**22)
    run = cli(f"{command} data -w 1 -c tps", text)
    assert (run.numbers("tps"), run.err) == ([10, 11, 20, 21, 30, 31], "")


@pytest.mark.parametrize("command", ["rolling", "stream"])
@pytest.mark.parametrize(
    ("text", "flags", "values"),
    [
        ("id,ms\n1,12\n2,35\n3\n4,70\n", "-c ms", [12, 35, None, 70]),
        ("id,ms\n1,12\n2\n3\n4\n", "-c ms", [12, None, None, None]),
        ("mass, kg\n1,5\n2\n3,25\n", "", [1.5, 2, 3.25]),
        (
            "unit,sex,geo\t2020 \t2021 \nPC,F,AT\t5.5 e\t4.5 \n"
            "PC,F,BE\t: c\t: \nPC,F,CZ\t1.5 e\t2.5 \n",
            "-c 2021 --missing :",
            [4.5, None, 2.5],
        ),
        ("a;b,c\tn\nx;y,z\t5\nu;v,w\t6\n", "", [5, 6]),
        ('h2 0.25 "GET /a" "Moz/5 (X11; Linux) (K, like G)" -\n' * 2, "-c 2", [0.25, 0.25]),
        ('n,note\n5,"a\tb"\n6,"c\td"\n', "", [5, 6]),
        ("a,\tn\nx,\t5\ny,\t6\n", "", [5, 6]),
    ],
)
def test_marks_inside_cells_are_not_the_separator(cli, command, text, flags, values):
    assert cli(f"{command} data -w 1 -s max {flags}", text).numbers("max") == values


@pytest.mark.parametrize("command", ["rolling", "stream"])
@pytest.mark.parametrize(
    ("text", "count"), [("PAR1,PAR2\na,5\n", 1), ("PAR1\n5\n", 1), ("f,n\n" + "x^2,5\n" * 600, 600)]
)
def test_text_may_start_like_another_format(cli, command, text, count):
    assert cli(f"{command} data -w 1", text).numbers("median") == [5] * count


def test_dashes_around_a_point_are_missing(read):
    assert read("n\n1\n--.-\n-.-\nN.A\n2\n").numbers("n") == [1, None, None, None, 2]


def test_columns_may_be_listed_with_commas(read):
    found = read('a,b,"a,c"\n1,2,3\n', "-c 'b, a' -c a,c").columns
    assert list(found)[1:4] == ["b", "a", "a,c"]


def test_an_id_is_not_the_values_of_a_markdown_table(read):
    assert read("| id | ms |\n|---|---:|\n| 1 | 12 |\n| 2 | 14 |\n").numbers("ms") == [12, 14]


@pytest.mark.parametrize("command", ["rolling", "stream"])
def test_a_bare_number_beside_named_ones_is_not_the_obvious_value(cli, command):
    log = "".join(f"64 bytes from host: seq={n} time=1{n}.2 ms\n" for n in range(3))
    assert '"time=12.2" are not read as numbers' in cli(f"{command} data -w 1", log).refusal
    assert cli(f"{command} data -w 1 -c 1").numbers("median") == [64, 64, 64]


@pytest.mark.parametrize("command", ["rolling", "stream"])
@pytest.mark.parametrize(
    "text",
    [
        "land,1990,2000,2010\nx,5.5,7.5,1\ny,1.5,2.5,4\n",
        "0,1,2\n0.5,0.25,0.75\n0.5,0.125,0.5\n",
        "0,1,2\n17,4,9\n3,12,40\n",
        "country,2018,2019\na,5,7\nb,12,9\n",
        "name,0.25,0.5,0.75\na,10,20,30\nb,11,25,40\n",
        "site,1,2,3\na,0.5,1.5,2.25\nb,1.5,2.75,3.5\n",
        "sample,400,450,500\na,0.1,0.7,0.2\nb,0.3,0.4,0.2\n",
    ],
)
def test_a_first_line_that_may_be_a_header_of_numbers_needs_the_flag(
    cli, monkeypatch, command, text
):
    line = f"{command} data -w 1 --header-line"
    for block in (2**22, 3):
        monkeypatch.setattr(source, "BLOCK", block)
        if block > 3 or command == "rolling" or "201" in text or text.startswith("0"):
            assert "header with --header-line 1" in cli(f"{command} data -w 1 -c 3", text).refusal
    counts = [len(cli(f"{line} {number} -c 3").columns["median"]) for number in (1, 0)]
    assert counts == [2, 3]


def test_the_name_that_pandas_gives_a_lone_column_needs_the_flag(read):
    assert "--header-line 1" in read("0\n0.5\n1.5\n2.25\n").refusal
    assert read("0\n0.5\n1\n1.5\n").numbers("value") == [0, 0.5, 1, 1.5]


@pytest.mark.parametrize(
    "text",
    [
        "0,100\n0.1,99.5\n0.2,99.25\n",
        "1,2\n5,9\n3,7\n",
        "2019\n3\n4\n",
        "1,2.5\n2,3.5\n3,1.5\n",
        "1,2,3\n4,5,6\n7,8,9\n",
    ],
)
def test_plain_numbers_stay_quiet(read, text):
    run = read(text, "-c 1 --separator ,")
    assert (len(run.columns["count"]), run.err) == (3, "")


@pytest.mark.parametrize("form", FORMS)
def test_a_file_of_many_blocks_reads_like_one_of_one(read, monkeypatch, form):
    whole = read(FORMS[form])
    monkeypatch.setattr(source, "BLOCK", 24)
    assert read(FORMS[form]) == whole


@pytest.mark.parametrize("command", ["rolling", "stream"])
def test_a_second_header_of_numbers_is_the_same_or_another_table(cli, command):
    line, first = f"{command} data -w 1 -c 2019", "land,2018,2019\n" + "a,1.5,2.5\n" * 600
    assert set(cli(line, first * 2).numbers("2019")) == {2.5}
    assert "line 602: another table" in cli(line, first + first.replace("201", "202")).refusal


def test_the_repeated_header_of_an_unnamed_data_frame_is_no_row(read):
    assert read(",0,1\n0,5,7\n1,6,8\n" * 2, "-c 0").numbers("0") == [5, 6, 5, 6]


@pytest.mark.parametrize("command", ["rolling", "stream"])
@pytest.mark.parametrize("below", ["", "g,a,b,c\n"])
@pytest.mark.parametrize("separator", [",", "    "])
def test_a_short_last_row_with_a_bad_cell_is_not_taken_for_a_note(cli, command, below, separator):
    text = f"g,a,b,c\np,1,2,3\nq,2,5,4\nr,3,9,5\ns,x,7\n{below}".replace(",", separator)
    line = f"{command} data -w 1 -c b"
    assert "line 5: " in cli(line, text).refusal
    assert cli(f"{line} --doubtful-rows keep").numbers("b") == [2, 5, 9, 7]
    assert cli(f"{line} --doubtful-rows drop").numbers("b") == [2, 5, 9]


@pytest.mark.parametrize(
    ("label", "note"), [("2024-01-1", "Source: the buoy, 2024"), ("p", "\nSource, as of, 2024")]
)
def test_a_note_with_a_number_needs_no_flag(cli, label, note):
    text = "g,a,b,c\n" + "".join(f"{label}{i},1,{i},3\n" for i in (4, 6, 5)) + note
    assert cli("rolling data -w 1 -c b", text).numbers("b") == [4, 6, 5]


@pytest.mark.parametrize("command", ["rolling", "stream"])
@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("host,ms\nweb1,timeout\nweb2,3\nweb3,5\n", ""),
        ("host,ms\nweb,timeout\ndb,3\nweb,5\n", ""),
        ("host,ms,kb\nweb1,timeout,timeout\nweb2,3,4\nweb3,5,6\n", "-c ms"),
    ],
)
def test_a_first_row_with_a_label_like_the_others_is_no_header(cli, command, text, flags):
    assert 'line 2: "timeout" in column ms' in cli(f"{command} data -w 1 {flags}", text).refusal


@pytest.mark.parametrize("name", ["mm", "rain"])
def test_names_right_below_a_detail_may_be_the_header(read, name):
    text = f"Serial,20481\nsite,{name}\nA,12.5\nB,30.1\n"
    assert "the header with --header-line 2" in read(text).refusal
    assert read(text, "--header-line 2").numbers(name) == [12.5, 30.1]
