"""The explorer on data that no lesson has: long keys, wide rows, and many matches."""

import re
from dataclasses import dataclass

import pytest

import mrlab
from mrlab.library import token_count, total
from mrlab.views.picture import BACK_ROW, SLIDE
from tests.views.reading import assert_readable, assert_text_is_clear, chips, lit, pairs, texts

URLS = [
    f"https://www.example-shop.com/catalogue/{kind}/item?id={1000 + n}&ref={source}"
    for kind in ("cameras", "audio", "garden")
    for n in range(5)
    for source in ("newsletter", "search", "partner", "newsfeed")
]
COUNTRIES = ["Democratic Republic of the Congo", "Republic of the Congo", "United Kingdom"]
ROWS = [
    {"country": COUNTRIES[n % 3], "region": "Far away " * 6, "year": 1900 + n, "gdp": n + 0.5}
    for n in range(90)
]
COUNT = mrlab.Job(token_count, total, reducers=2)


def pages(view, stage):
    """Yield each page of a stage, as its button gives them."""
    yield view.svg
    while f'data-click="Later in {stage}"' in view.svg:
        view.refresh(lambda: view.on_click(f"Later in {stage}"))
        yield view.svg


def test_a_key_has_one_name_on_every_page_and_it_keeps_what_differs():
    view, names = mrlab.explore(COUNT, URLS, mappers=2), {}
    for view.width in (860, 600):
        view.refresh(lambda: view.on_click(""))
        for svg in pages(view, "map"):
            for chip in chips(svg):
                if chip.stage != "input" and chip.key:
                    url = chip.hint[1:].partition(",")[0]
                    names.setdefault(url, set()).add(chip.key.replace(" ", ""))
    assert names.keys() == set(URLS)
    assert len(set.union(*names.values())) == len(URLS)
    for url, [name] in names.items():
        assert url.rpartition("=")[2] in name and url.partition("id=")[2][:4] in name


def test_a_name_keeps_what_differs_before_a_files_ending():
    files = [
        f"/srv/warehouse/exports/region={region}/year={year}/part-0000{part}.snappy.parquet"
        for region in ("emea", "amer")
        for year in (2022, 2023)
        for part in range(3)
    ]
    for chip in chips(COUNT.run(files).picture().svg, "reduce"):
        differing = re.search(r"=(\w+)/year=(\d+)/part-(\d+)", chip.hint).groups()
        assert all(word in chip.key for word in differing)


def test_the_close_ups_call_a_key_what_the_flow_calls_it():
    run = COUNT.run(URLS)
    name = chips(run.picture().svg, "map")[0].key.replace(" ", "")
    assert name in "".join(texts(run.spill_picture().svg)).replace(" ", "")
    name = chips(run.picture().svg, "reduce")[0].key.replace(" ", "")
    assert name in "".join(texts(run.steps_picture().svg)).replace(" ", "")


@pytest.mark.parametrize("typed", ["cote", "Co\u0302te", "CÔTE"])
def test_a_key_is_found_with_or_without_its_accents(typed):
    view = mrlab.explore(COUNT, ["Chad Côte"])
    view.controls["find"].value = typed
    assert lit(view.svg, "reduce") == [("Côte", "1")]


def by_name(_, row):
    yield row["year"] // 10, row["gdp"] * 2


def by_place(_, line):
    fields = line.split(",")
    yield int(fields[2]), float(fields[3])


@dataclass(frozen=True)
class Year:
    number: int


def by_own_class(_, line):
    fields = line.split(",")
    yield Year(int(fields[2])), float(fields[3])


@pytest.mark.parametrize(
    ("mapper", "records"),
    [
        (by_name, list(enumerate(ROWS))),
        (by_place, [",".join(map(str, row.values())) for row in ROWS]),
        (by_own_class, [",".join(map(str, row.values())) for row in ROWS]),
    ],
)
def test_a_row_shows_the_fields_that_the_mapper_uses(mapper, records):
    picture = mrlab.Job(mapper, total, reducers=2).run(records).picture()
    assert_text_is_clear(picture)
    assert pairs(picture.svg, "input")[2][1].startswith("1902, 2.5")
    assert "1902, 2.5" in picture.description


def test_a_tables_rows_all_show_their_offsets_or_none_does():
    job = mrlab.Job(lambda _, row: [(row["country"], row["gdp"])], total, reducers=2)
    records = pairs(job.run(list(enumerate(ROWS))).picture().svg, "input")
    assert len({bool(offset) for offset, _ in records}) == 1


@pytest.mark.parametrize("stage", ["input", "map"])
def test_with_a_key_found_the_pages_go_through_its_records(stage):
    lines = [f"line{n} {'needle' if n % 7 == 0 else 'hay'}" for n in range(400)]
    view = mrlab.explore(COUNT, lines, mappers=2, follow="needle")
    seen = [
        {chip.hint for chip in chips(svg, "input") if not chip.dimmed} for svg in pages(view, stage)
    ]
    assert len(set.union(*seen)) == 58
    assert len(seen) <= 6
    assert any(text.endswith(" lit") for text in texts(view.svg))


def test_the_closest_match_comes_first_and_there_is_a_next():
    job = mrlab.Job(lambda _, row: [((row["country"], "all"), 1)], total)
    view = mrlab.explore(job, list(enumerate(ROWS)))
    view.controls["find"].value = "Republic of the Congo"
    found = []
    for _ in range(3):
        found += [chip.hint for chip in chips(view.svg, "reduce") if not chip.dimmed]
        view.refresh(lambda: view.on_key("Enter"))
    assert found == [f"(({COUNTRIES[n]}, all), 30)" for n in (1, 0, 1)]


def test_a_tag_does_not_read_as_part_of_the_value():
    svg = COUNT.run(["the"]).picture().svg
    assert [text.text for text in chips(svg, "map")[0].texts] == ["the", "1", "R0"]


@pytest.mark.parametrize("name", ["pets.txt", "library.txt"])
def test_a_slide_enlarges_a_lessons_chips_for_the_back_row(name):
    run = COUNT.replace(combiner=total).run(mrlab.dataset(name), mappers=3)
    picture = run.picture()
    zoom = min(SLIDE[0] / picture.width, SLIDE[1] / picture.height)
    sizes = [float(text.get("font-size", 14)) for chip in chips(picture.svg) for text in chip.texts]
    assert min(sizes) * zoom >= BACK_ROW


@pytest.mark.parametrize("height", [380, 450, 520])
def test_a_view_keeps_to_the_height_that_it_has(height):
    view = mrlab.explore(COUNT, mrlab.dataset("library.txt"), mappers=3)
    view.height = height
    for change in (lambda: None, lambda: view.follow("the"), lambda: view.call("reducer")):
        view.refresh(change)
        assert view.picture.height <= height


def test_on_a_phone_the_reducers_stand_under_the_map_tasks():
    view = mrlab.explore(COUNT.replace(combiner=total), mrlab.dataset("pets.txt"), mappers=3)
    view.width = 340
    view.follow("cat")
    assert view.picture.width == 340
    assert_readable(view.picture)
    assert lit(view.svg, "reduce") == [("cat", "3")]
    assert min(c.y for c in chips(view.svg, "shuffle")) > max(c.y for c in chips(view.svg, "map"))


def test_long_lines_that_start_alike_show_where_they_differ():
    records = pairs(COUNT.run(URLS[::20]).picture().svg, "input")
    assert [text[:6] for _, text in records] == ["…camer", "…audio", "…garde"]


def test_on_a_slide_many_reducers_are_paged_and_not_shrunk():
    view = mrlab.explore(COUNT.replace(reducers=8), mrlab.dataset("library.txt"), mappers=3)
    view.width, view.height, view.on_slide = 976, 466, True
    view.refresh()
    assert view.picture.height <= view.height
    assert "Later reducers" in view.svg
