"""Public files that a few tests read. They are not part of the project.

Put unchanged copies into the folder that `ORDSTAT_TEST_DATA` names, or else `../shared/data`.
A test whose file is absent is skipped. Producers revise their downloads, so each entry ends with
the GitHub repository whose copy gave the figures in the tests.
"""

import os
from pathlib import Path

import pytest

SOURCES = {
    "ndbc_46097h201908qc.txt": "NOAA's National Data Buoy Center; MHKiT-Software/MHKiT-Python",
    "ndbc_46097_realtime.txt": "NOAA's National Data Buoy Center; MHKiT-Software/MHKiT-Python",
    "qld_mooloolaba_2019.csv": "Queensland Government; cxd/wave_weather_data_python",
    "nab_ec2_cpu_utilization_825cc2.csv": "Numenta Anomaly Benchmark; numenta/NAB",
    "nab_ec2_request_latency_system_failure.csv": "Numenta Anomaly Benchmark; numenta/NAB",
    "fred_DGS10.csv": "FRED, Federal Reserve Bank of St. Louis; patrickmurphym/NLP_Project_2",
    "smard_grosshandelspreise_2024_stunde.csv": "Bundesnetzagentur; DieMieze/Energiespeicher",
}


def public_file(name):
    folder = os.environ.get("ORDSTAT_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data"
    path, source = Path(folder, name).resolve(), SOURCES[name]
    if not path.exists():
        pytest.skip(f"{name} is absent. Its source: {source}")
    return path
