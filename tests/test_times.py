from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forensics.errors import UsageError
from forensics.times import (
    instant,
    parse_duration_s,
    readings,
    span_us,
    spell_duration,
    spell_time,
    to_datetime,
    to_us,
    zone_named,
)

BERLIN = zone_named("Europe/Berlin")
ZONES = st.sampled_from(["UTC", "Europe/Berlin", "America/St_Johns", "Australia/Lord_Howe"])
INSTANTS = st.integers(10**15, 2 * 10**15)


@given(INSTANTS, ZONES.map(zone_named))
def test_a_printed_time_reads_back_to_its_second(time_us, zone):
    assert instant(spell_time(to_datetime(time_us, zone)), BERLIN) == time_us // 10**6 * 10**6


@given(INSTANTS, ZONES.map(zone_named))
def test_an_instant_is_one_of_the_readings_of_its_wall_clock(time_us, zone):
    assert time_us in readings(to_datetime(time_us, zone).replace(tzinfo=None), zone)


def test_no_time_has_sixty_in_its_seconds():
    moment = datetime(2026, 3, 14, 9, tzinfo=UTC) + timedelta(seconds=299.9996)
    assert spell_time(moment) == "2026-03-14 09:04:59+00:00"
    assert spell_duration(299.9996) == "5 min"
    assert spell_duration(3599.7) == "1 h"


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-14 09:30",
        "2026-03-14T09:30:00",
        " 2026/03/14  9:30 ",
        "14 Mar 2026 09:30",
        "2026-03-14 9.30",
        "2026.03.14 09.30.00",
        "2026-03-14 08:30Z",
        "2026-03-14 08:30 UTC",
    ],
)
def test_times_as_people_type_them(text):
    assert instant(text, BERLIN) == to_us(datetime(2026, 3, 14, 8, 30, tzinfo=UTC))


@pytest.mark.parametrize(
    "text", ["03/04/2026 09:30", "46095.375", "yesterday", "2026-03-14 09.5", "09:30", ""]
)
def test_a_time_that_could_mean_several_things_is_refused(text):
    with pytest.raises(UsageError, match="year first"):
        instant(text, BERLIN)


@pytest.mark.parametrize(
    ("text", "cause"), [("2026-10-25 02:30", "happens twice"), ("2026-03-29 02:30", "not exist")]
)
def test_a_time_in_a_clock_change_asks_for_its_offset(text, cause):
    with pytest.raises(UsageError, match=rf"{cause}.*\+0[12]:00"):
        instant(text, BERLIN)


def test_a_span_is_read_as_widely_as_it_can_be():
    since_us, until_us = span_us("2026-10-25 02:10", "2026-10-25 02:20", BERLIN)
    assert until_us - since_us == 70 * 60 * 10**6
    since_us, until_us = span_us("2026-10-25", "2026-10-25", BERLIN)
    assert until_us - since_us == 25 * 3600 * 10**6


@pytest.mark.parametrize(
    ("text", "seconds"), [("90", 90), ("1.5m", 90), ("1h30m", 5400), ("2 min", 120), ("1W", 604800)]
)
def test_durations(text, seconds):
    assert parse_duration_s(text) == seconds


@given(st.integers(0, 3599))
def test_a_spelled_duration_reads_back(seconds):
    assert parse_duration_s(spell_duration(seconds)) == seconds
