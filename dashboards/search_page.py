"""A search's results as a grid, and from there one track's review."""

from typing import Any

import address
import streamlit as st
from cards import cards
from outputs import downloads, evidence, play_synopsis
from panels import panel, tag
from plain_text import plain
from players import play_event
from review import find, review
from search_form import complete_criteria, search_form
from wording import say_coverage, seconds, when, word

from forensics import Case
from forensics.formats import counted
from forensics.search.views import rows_of
from forensics.times import spell_duration

PAGE_TRACKS = 24
MOST_EVENTS = 24
MOST_IN_EVIDENCE = 25
THIN_HISTORY = "Scores have low confidence, because little history has been seen."


def show(case: Case) -> None:
    wanted, track_id = complete_criteria(), address.value("open")
    # Streamlit leaves the last view up while it draws the next, and one track's clip must never
    # stand beside another's facts.
    slot = st.empty() if st.session_state.get("opened") != track_id else None
    st.session_state.opened = track_id
    opened = find(case, track_id) if track_id else None  # which gives the emptying time to be sent
    with slot.container() if slot else st.container():
        if opened:
            review(case, *opened, wanted)
        else:
            _results(case, wanted)


def _results(case: Case, wanted: dict[str, Any]) -> None:
    search_form(case)
    page = address.value("page") or 1
    first = (page - 1) * PAGE_TRACKS
    found = case.search(**wanted, limit=PAGE_TRACKS, skip=first)
    pages, tracks = -(-found.total // PAGE_TRACKS), rows_of(found.tracks)
    if page > max(pages, 1):
        address.change(page=pages)
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"#### {counted(found.total) if tracks else 'No track matches'}", width="stretch"
        )
        if tracks:
            _outputs(case, wanted, found.total)
    is_thin = any(track["confidence"] == "low" for track in tracks)
    say_coverage(found.coverage, *found.cautions, aside=THIN_HISTORY * is_thin)
    if example := wanted.get("like") or wanted.get("like_path"):
        own = cards(case, rows_of(case.search(track=example).tracks), 0, [])
        heading = tag("p", tag("b", "The track that these are compared with"))
        if picked := panel("example", heading, own, tag("p", tag("b", "Leads"))):
            address.change(open=picked["open"])
            st.rerun()
    if "event" in wanted:
        _events(case, wanted)
    if not tracks:
        st.info(
            "Drop one of the criteria above, or widen the time. Kind and colour are guesses, so "
            "try without them before you conclude that nobody came."
            if wanted
            else "Nothing was seen to move. Camera set-up can raise a camera's sensitivity."
        )
        return
    named = [wanted.get(field) for field in ("area", "line", "from_area", "to_area")]
    places = [place for place in case.places() if place.name in named]
    grid = cards(case, tracks, first, places)
    panel(f"results{page}", grid, scrolls_up=True, on_pick=lambda pick: address.change(**pick))
    if pages > 1:
        with st.container(horizontal=True, horizontal_alignment="center"):
            st.pagination(pages, **address.bound("page", page))


def _outputs(case: Case, wanted: dict[str, Any], total: int) -> None:
    if st.button("Synopsis", icon=":material/movie:", help="Watch these tracks replayed together."):
        play_synopsis(case, wanted)
    is_few = total <= MOST_IN_EVIDENCE
    hint = None if is_few else f"Narrow the search to {MOST_IN_EVIDENCE} tracks, or open one."
    if st.button("Export evidence", icon=":material/inventory_2:", disabled=not is_few, help=hint):
        evidence(case, case.search(**wanted).tracks["track_id"].to_pylist())
    with st.popover("Download list", icon=":material/download:"):
        downloads("tracks", lambda: case.search(**wanted).tracks)


def _events(case: Case, wanted: dict[str, Any]) -> None:
    events = rows_of(case.events(**wanted, limit=MOST_EVENTS + 1))
    if not events:
        st.info("No such scene event was seen on those cameras at those times.")
        return
    made = [
        tag(
            "button.card",
            tag(
                "span.words",
                tag("span.head", tag("b", event["camera"]), tag("span", when(event))),
                tag("span", f"\N{BLACK RIGHT-POINTING TRIANGLE} {word(event['kind'])}"),
                tag("span.faint", f"Lasted {spell_duration(seconds(event))}"),
            ),
            pick={"event": number},
        )
        for number, event in enumerate(events[:MOST_EVENTS])
    ]
    if picked := panel("events", tag("div.cards", *made)):
        play_event(case, events[picked["event"]])
    if len(events) > MOST_EVENTS:
        st.caption(
            plain(f"These are the first {MOST_EVENTS} events. Narrow the time for the rest.")
        )
