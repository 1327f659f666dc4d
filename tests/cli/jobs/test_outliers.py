def test_only_the_outliers_are_listed(cli):
    run = cli("outliers data -w 3", "1\n2\n40\n3\n4\n")
    assert run.out == "row,value,median,mad\n3,40,3.0,1.0\n"
    assert cli("outliers data -w 3 --sigmas 30").out == "row,value,median,mad\n"


def test_all_rows_come_with_cleaned_values(cli):
    run = cli("outliers data -w 5 --all", "1\n2\n40\n3\nNA\n")
    assert run.columns["outlier"] == ["false", "false", "true", "false", "false"]
    assert run.numbers("cleaned") == [1, 2, 2.5, 3, None]


def test_a_duration_groups_and_newest_first(cli):
    rows = [
        f"2024-01-{9 - day:02},{site},{x + level}"
        for day, x in enumerate([1, 40, 2, 3, 4])
        for site, level in [("a", 0), ("b", 100)]
    ]
    found = cli("outliers data -w 5d -g site", "\n".join(["day,site,x", *rows])).columns
    assert (found["row"], found["x"]) == (["3", "4"], ["40", "140"])


def test_several_columns_say_which_one_stands_out(cli):
    found = cli("outliers data -w 5 -c a -c b", "a,b\n1,1\n2,50\n40,2\n3,3\n4,4\n").columns
    assert (found["a:outlier"], found["b:outlier"]) == (["false", "true"], ["true", "false"])


def test_the_window_is_one_width(cli):
    assert "takes one width" in cli("outliers data -w 1,2", "1\n").refusal
