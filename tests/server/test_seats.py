"""How long a seat is kept, by a clock that the test sets. tests/browser has the real server."""

from types import SimpleNamespace

import pytest

from backprop_lab.server import seats


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(seconds=0, monotonic=lambda: clock.seconds)
    monkeypatch.setattr(seats, "time", clock)
    return clock


@pytest.fixture
def room(clock):
    """A room of one seat, to which Ada's tab is connected."""
    room = seats.Room(1)
    seat = room.take_seat("ada")
    seat.finish_loading()
    seat.connect("tab")
    return room


def test_a_lost_connection_keeps_its_seat_for_75_seconds(room, clock):
    clock.seconds = 1000
    assert not room.has_seat_for("bo")
    room.seats[0].disconnect("tab")
    clock.seconds += 75
    assert not room.has_seat_for("bo")
    clock.seconds += 1
    assert room.has_seat_for("bo")


def test_after_a_goodbye_the_seat_waits_5_seconds_for_the_same_browser(room, clock):
    room.seats[0].say_goodbye()
    room.seats[0].disconnect("tab")
    clock.seconds += 4
    assert room.has_seat_for("ada") and not room.has_seat_for("bo")
    clock.seconds += 1
    assert room.has_seat_for("bo")


def test_a_goodbye_is_forgotten_if_the_tab_stays(room, clock):
    room.seats[0].say_goodbye()
    clock.seconds += 11
    room.seats[0].disconnect("tab")
    assert not room.has_seat_for("bo")
