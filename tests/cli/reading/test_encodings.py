"""Labels keep their letters in each encoding that is detected."""

import pytest


def test_a_windows_code_page_is_noticed_far_down(read):
    run = read(("n,Ort\n" + "1,Bonn\n" * 2000 + "2,K\u00f6ln\n").encode("cp1252"), "-g ort")
    assert (run.columns["Ort"][-1], run.err) == ("K\u00f6ln", "")


@pytest.mark.parametrize("command", ["rolling", "stream"])
@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", "город Москва Казань Новосибирск"),
        ("cp932", "都市 東京 大阪 さいたま"),
        ("gb18030", "城市 北京 上海 广州"),
        ("cp949", "도시 서울 부산 인천"),
        ("cp1253", "πόλη Αθήνα Πάτρα Ηράκλειο"),
        ("cp1252", "unit °C µg Größe"),
        ("cp1252", "level \x1b[32mgrün\x1b[0m \x1b[31mrot\x1b[0m"),
        ("utf-8", "level \x1b[32mgrün\x1b[0m \x1b[31mrot\x1b[0m"),
    ],
)
def test_windows_text_keeps_its_labels(cli, command, encoding, words):
    name, *labels = words.split()
    text = f"{name};x\n" + "".join(f"{label};5\n" for label in labels)
    run = cli(f"{command} data -w 1 -g {name}", text.encode(encoding))
    assert (run.columns[name], run.err) == (labels, "")


@pytest.mark.parametrize("rows", [3, 400, 30_000])
@pytest.mark.parametrize(
    ("encoding", "header", "labels"),
    [
        ("cp1252", "date,ville,pluie", "Orléans Besançon Sète"),
        ("cp1252", "fecha,fase,año", "Niño Niña"),
        ("cp1252", "date,level,n", "5°C 8°C"),
        ("cp1252", "date,step,n", "2µs"),
        ("cp949", "날짜,도시,매출", "a"),
        ("gb18030", "日期,城市,销量", "北京m³ 上海"),
        ("utf-8", "date,city,n", "東京 Köln"),
    ],
)
def test_numbers_and_repeats_do_not_mislead_about_the_encoding(cli, rows, encoding, header, labels):
    cells = (labels.split() * rows)[:rows]
    text = header + "".join(f"\r\n2024-01-01,{cell},{i * 3.5}" for i, cell in enumerate(cells))
    found = cli("ranges data -g 2 -c 3", text.encode(encoding)).columns
    assert found[header.split(",")[1]] == labels.split()
