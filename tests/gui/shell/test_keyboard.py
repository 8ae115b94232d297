"""Tab reaches every control, in order, and the focus shows."""

from tests.gui.test_newcomer import Newcomer


def tab_stops(window, user):
    stops = []
    while (focus := window.focusWidget()) not in stops:
        stops.append(focus)
        yield focus
        user.press("Tab")


def test_tab_goes_from_the_head_down_and_from_left_to_right(window, page, qtbot):
    page.budget.preset.setFocus()
    stops = list(tab_stops(window, Newcomer(window, qtbot)))
    landmarks = [
        *(page.budget.preset, page.budget.slider, page.head.details, page.export_button),
        *(page.timeline, page.tabs.bar, page.search, page.tabs, page.cascade, page.keep),
    ]
    met = [mark for stop in stops for mark in landmarks if mark.isAncestorOf(stop)]
    assert list(dict.fromkeys(met)) == landmarks
    assert met == sorted(met, key=landmarks.index)


def test_every_stop_shows_that_it_has_the_focus(window, page, qtbot):
    user, unmarked = Newcomer(window, qtbot), []
    user.press("Ctrl+B")
    for stop in tab_stops(window, user):
        focused = stop.grab().toImage()
        stop.clearFocus()
        if stop.grab().toImage() == focused:
            unmarked.append(stop.accessibleName() or type(stop).__name__)
        stop.setFocus()
    assert unmarked == []
