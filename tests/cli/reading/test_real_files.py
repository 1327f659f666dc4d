"""Public downloads, unchanged."""

import pandas as pd
import pytest

from tests.public_data import public_file

SMARD = "smard_grosshandelspreise_2024_stunde.csv"


@pytest.mark.parametrize(
    ("name", "flags", "figures"),
    [
        ("ndbc_46097h201908qc.txt", "-c WVHT --missing 99", [744, 0.44, 3.31, 2978]),
        ("ndbc_46097_realtime.txt", "-c WVHT", [2164, 0.7, 5.7, 6476]),
        ("qld_mooloolaba_2019.csv", "-c Hs --missing -99.9", [2819, 0.563, 4.217, 2524]),
        ("nab_ec2_cpu_utilization_825cc2.csv", "", [4032, 18.7225, 99.118, 862]),
        ("nab_ec2_request_latency_system_failure.csv", "", [4032, 22.864, 99.248, 3396]),
        ("fred_DGS10.csv", "", [2501, 0.52, 4.81, 2600]),
        (SMARD, "-c 3 --by 1 --timezone Europe/Berlin", [8784, -135.45, 936.28, 8322]),
        (SMARD, "-c Slowenien --by 1", [8784, -105.88, 1022.27, 5803]),
    ],
)
def test_count_extremes_and_the_row_of_the_maximum(cli, name, flags, figures):
    run = cli(f"ranges '{public_file(name)}' -s count,min,max,at:max {flags}")
    found = [run.numbers(stat)[0] for stat in ("count", "min", "max", "at:max")]
    assert (found, run.err) == (pytest.approx(figures, rel=1e-15), "")


def test_a_days_median_of_a_newest_first_buoy_file_agrees_with_pandas(cli):
    path = public_file("ndbc_46097_realtime.txt")
    frame = pd.read_csv(path, sep=r"\s+", skiprows=[1], na_values="MM")
    parts = frame.iloc[:, :5].set_axis(["year", "month", "day", "hour", "minute"], axis=1)
    heights = frame["WVHT"].set_axis(pd.to_datetime(parts))
    expected = heights[::-1].rolling("24h").median()[::-1]
    found = pd.Series(cli(f"rolling '{path}' -c WVHT -w 24h").numbers("median"), dtype=float)
    assert found.tolist() == pytest.approx(expected.tolist(), rel=1e-15, nan_ok=True)


@pytest.mark.parametrize("command", ["ranges", "stream -w 1"])
@pytest.mark.parametrize(
    ("name", "column", "mark"),
    [("ndbc_46097h201908qc.txt", "WVHT", "99"), ("qld_mooloolaba_2019.csv", "Hs", "-99.9")],
)
def test_placeholders_are_refused(cli, command, name, column, mark):
    assert f"--missing {mark}," in cli(f"{command} '{public_file(name)}' -c {column}").refusal


def test_a_wind_direction_of_99_is_a_value(cli):
    run = cli(f"ranges '{public_file('ndbc_46097h201908qc.txt')}' -c WDIR")
    assert (run.numbers("count"), run.err) == ([4464], "")
