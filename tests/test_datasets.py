import importlib.util
import re

import pandas as pd
import pytest

from mrlab.datasets import dataset, shipped
from mrlab.errors import InputError

FOLDER = shipped("datasets")
README = (FOLDER / "README.md").read_text(encoding="utf-8")
TABLES = sorted(path.name for path in FOLDER.glob("*.csv*"))


def test_a_name_finds_a_file_or_a_folder():
    assert dataset("weather.csv").is_file()
    assert dataset("stories/river.txt").parent == dataset("stories")


@pytest.mark.parametrize("name", ["", "..", "../pyproject.toml", "build.py", "*.csv", None, ["a"]])
def test_only_data_can_be_named(name):
    with pytest.raises(InputError, match=r"It has: airlines.csv"):
        dataset(name)


def test_a_near_miss_gets_a_suggestion():
    with pytest.raises(InputError, match=r"Did you mean 'flights.csv.gz'"):
        dataset("flights.csv")


def test_the_data_fits_in_six_megabytes():
    assert sum(path.stat().st_size for path in FOLDER.rglob("*")) < 6_000_000


@pytest.mark.parametrize("name", TABLES)
def test_the_readme_gives_each_tables_rows_and_columns(name):
    table = pd.read_csv(dataset(name))
    assert f"| `{name}` | {len(table):,} | {', '.join(table.columns)} |" in README


@pytest.mark.parametrize("name", ["pets.txt", "library.txt"])
def test_the_readme_gives_each_texts_size(name):
    text = dataset(name).read_text(encoding="utf-8")
    assert re.search(
        f"`{name}` . {len(text.splitlines())} lines, {len(text.split())} words", README
    )


def test_the_faults_that_lessons_rely_on_are_still_there():
    weather, routes = pd.read_csv(dataset("weather.csv")), pd.read_csv(dataset("routes.csv"))
    assert weather["temp"].isna().sum() == 1
    assert weather["wind_speed"].max() == 1048.36
    assert set(routes["destination"]) - set(routes["origin"]) == {"CYS", "OGD"}


def test_the_script_generates_the_synthetic_tables_byte_for_byte(tmp_path):
    spec = importlib.util.spec_from_file_location("build_datasets", FOLDER / "build.py")
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    for name, rows in script.synthetic_tables():
        script.save(tmp_path / name, rows)
    for name in ["page_views.csv", "people.csv", "sales.csv"]:
        assert (tmp_path / name).read_bytes() == dataset(name).read_bytes()
