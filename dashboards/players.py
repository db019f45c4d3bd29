"""Play footage. Clips are kept by the case's revision, so a corrected time is never shown stale."""

from datetime import datetime, timedelta

import streamlit as st
from plain_text import plain
from wording import Track, when, word

from forensics import Case, ForensicsError

EVENT_LEAD_S, EVENT_CLIP_S = 8, 20


def play(clip: bytes) -> None:
    st.video(clip, autoplay=True, muted=True, loop=True)


def play_track(case: Case, track_id: str, whole: bool = False) -> bool:
    """Whether it could be."""
    try:
        with st.spinner("Cutting the clip"):
            clip = _clip(case, case.revision(), track_id, whole)
    except ForensicsError as error:
        st.warning(plain(str(error)))
        return False
    play(clip)
    return True


def play_moment(case: Case, camera: str, at: datetime, seconds: float) -> None:
    try:
        with st.spinner("Cutting the clip"):
            clip = _moment(case, case.revision(), camera, at.isoformat(), seconds)
    except ForensicsError as error:
        st.warning(plain(str(error)))
        return
    if clip:
        play(clip)
    else:
        st.info(plain(f"{camera} has no footage of that moment."))


@st.dialog("Scene event", width="large")
def play_event(case: Case, event: Track) -> None:
    st.markdown(plain(f"{word(event['kind'])} on {event['camera']}, {when(event)}"))
    lead = timedelta(seconds=min(EVENT_LEAD_S, event["media_s"]))
    play_moment(case, event["camera"], event["start_time"] - lead, EVENT_CLIP_S)


@st.cache_data(max_entries=24, show_spinner=False)
def _clip(_case: Case, revision: str, track_id: str, whole: bool) -> bytes:
    return _case.clip(track_id, whole=whole)


@st.cache_data(max_entries=24, show_spinner=False)
def _moment(_case: Case, revision: str, camera: str, at: str, seconds: float) -> bytes | None:
    return _case.moment(camera, at, seconds)
