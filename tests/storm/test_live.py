import itertools
from xml.etree import ElementTree

import pytest

from mrlab import storm
from mrlab.errors import JobError


@pytest.fixture
def view(word_count):
    return storm.explore(word_count(timeout=6), tick=2)


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_every_stop_of_every_slider_draws(word_count):
    view = storm.explore(word_count(lambda: itertools.cycle(["cat dog pig"])), tick=9, ticks=12)
    for bolt in ("split", "count"):
        view.controls["bolt"].value = bolt
        for name in ("tasks", "grouping", "rate", "tick"):
            control = view.controls[name]
            for value in getattr(control, "options", None) or (control.min, control.max):
                control.value = value
                assert view.error is None
                assert any(text.startswith("A model of Storm") for text in texts(view.svg) if text)


def test_the_sliders_change_the_chosen_bolt_and_remember_the_others(view):
    view.controls["tasks"].value = 4
    view.controls["grouping"].value = "global"
    view.controls["bolt"].value = "split"
    assert (view.controls["tasks"].value, view.controls["grouping"].value) == (2, "shuffle")
    view.controls["bolt"].value = "count"
    assert (view.controls["tasks"].value, view.controls["grouping"].value) == (4, "global")
    assert [len(task.counts) for task in view.run.instances("count")] == [4, 0, 0, 0]


def test_the_button_drops_a_waiting_tuple_and_leaves_the_past_alone(view):
    past = view.run.frames[:2]
    view.drop_button.click()
    assert (len(view.dropped), view.run.totals["replay"], view.run.frames[:2]) == (1, 1, past)
    assert view.controls["tick"].max == view.run.ticks > 6
    view.undo_button.click()
    assert (view.run.totals["replay"], view.error) == (0, None)


def test_a_click_drops_a_tuple_and_a_second_keeps_it(view):
    assert 'data-click="3"' in view.svg
    view.refresh(lambda: view.on_click("3"))
    assert view.run.events().query("kind == 'drop'")["values"].tolist() == [("dog",)]
    view.refresh(lambda: view.on_click("3"))
    assert not view.run.totals["drop"]


def test_arrow_keys_step(view):
    for key, tick in (("ArrowRight", 3), ("End", view.run.ticks), ("Home", 1), ("ArrowLeft", 1)):
        view.on_key(key)
        assert view.controls["tick"].value == tick


def test_a_failure_at_some_stop_is_drawn(word_count):
    view = storm.explore(word_count([{"a": 1}]).replace("split", code=lambda line: list(line)))
    view.controls["bolt"].value = "split"
    view.controls["grouping"].value = "fields(line)"
    assert "cannot hash" in view.svg
    view.controls["grouping"].value = "all"
    assert view.error is None


def test_markup_in_a_tuple_stays_text(word_count, tmp_path):
    word_count(["<b>&\0"]).run().save(tmp_path / "run.svg")
    assert "<b>&\\x00, 1" in texts((tmp_path / "run.svg").read_text(encoding="utf-8"))


def test_a_last_bolt_shows_its_latest_result_for_each_key(word_count):
    text = repr(word_count().replace("count", tasks=1).run())
    assert "cat, 3" in text
    assert "cat, 2" not in text


def test_many_tasks_are_drawn_in_part_and_it_says_so(word_count):
    assert "6 of 20 tasks" in word_count().replace("count", tasks=20).run().picture(2).svg


def test_only_a_topology_with_a_bolt_can_be_explored():
    with pytest.raises(JobError, match="takes a Topology"):
        storm.explore("lines")
    with pytest.raises(JobError, match="nothing to explore"):
        storm.explore(storm.Topology(storm.Spout("lines", [])))
