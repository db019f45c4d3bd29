"""The ranked tracks, and the chosen one's clip."""

from base64 import b64encode
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import streamlit as st
from plain_text import plain

from forensics import Case, ForensicsError
from forensics.times import spell_duration

Track = dict[str, Any]

PAGE_TRACKS = 20
LIST_HEIGHT = 640


def show_tracks(case: Case) -> None:
    wanted = _filters(case)
    state = st.session_state
    if state.get("wanted") != wanted:
        state.update(wanted=wanted, page=0, chosen=None)
    found = case.search(**wanted, limit=PAGE_TRACKS, skip=state.page * PAGE_TRACKS)
    tracks: list[Track] = found.tracks.to_pylist()
    if state.page and not tracks:  # a run has changed the case
        state.page = 0
        st.rerun()
    order = "earliest" if wanted["by_time"] else "strangest"
    counted = f"{found.total:,} track{'s' * (found.total != 1)}, {order} first."
    heading = f"**{counted if tracks else 'No track matches.'}** {plain(str(found.coverage))}"
    if found.coverage.has_gaps:
        st.warning(f"{heading} The Coverage page has the details.")
    else:
        st.markdown(heading)
    if not tracks:
        st.info("Widen the span, choose more cameras, or switch off *Flagged only*.")
        return
    chosen = next((track for track in tracks if track["track_id"] == state.chosen), tracks[0])
    listing, player = st.columns([2, 3], gap="medium")
    with listing:
        thumbnails = case.thumbnails([track["track_id"] for track in tracks])
        with st.container(height=LIST_HEIGHT, border=False, key=f"page{state.page}"):
            for rank, track in enumerate(tracks, state.page * PAGE_TRACKS + 1):
                _card(rank, track, thumbnails.get(track["track_id"]), track is chosen)
        _pager(state.page, found.total)
    with player:
        _player(case, chosen)


def _filters(case: Case) -> dict[str, Any]:
    cameras, since, until, order, flagged = st.columns([3, 2, 2, 2, 2], vertical_alignment="bottom")
    times: dict[str, Any] = {
        "value": None,
        "min_value": datetime.fromisoformat("1970-01-01"),
        "max_value": datetime.fromisoformat("2100-01-01"),
        "format": "YYYY-MM-DD",
    }
    return {
        "camera": cameras.multiselect("Cameras", case.cameras(), placeholder="All cameras"),
        "since": since.datetime_input(f"From ({plain(case.timezone)})", **times),
        "until": until.datetime_input("To", **times),
        "by_time": order.selectbox("Order", ["Strangest first", "Earliest first"])[0] == "E",
        "anomalies": flagged.toggle("Flagged only"),
    }


def _card(rank: int, track: Track, thumbnail: bytes | None, is_chosen: bool) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        with st.container(width=84, horizontal_alignment="center"):
            if thumbnail:
                st.html(
                    f'<img alt="" src="data:image/jpeg;base64,{b64encode(thumbnail).decode()}" '
                    'style="width: 84px; height: 96px; object-fit: contain; display: block">'
                )
        with st.container(gap=None):
            badge = ":red-badge[Flagged]" if track["is_anomaly"] else ""
            st.markdown(f"**{rank}\\. {plain(track['camera'])}** {plain(_when(track))} {badge}")
            st.caption(plain(f"Score {track['score']:.2f}. {track['explanation']}"))
        st.button(
            "Play",
            key=track["track_id"],
            type="primary" if is_chosen else "secondary",
            on_click=st.session_state.update,
            kwargs={"chosen": track["track_id"]},
        )


def _pager(page: int, total: int) -> None:
    pages = -(-total // PAGE_TRACKS)
    if pages > 1:
        with st.container(horizontal=True, vertical_alignment="center"):
            for label, target in (("Previous", page - 1), ("Next", page + 1)):
                st.button(
                    label,
                    disabled=not 0 <= target < pages,
                    on_click=st.session_state.update,
                    kwargs={"page": target},
                )
            st.caption(f"Page {page + 1:,} of {pages:,}")


def _player(case: Case, track: Track) -> None:
    try:
        with st.spinner("Cutting the clip"):
            clip = _clip(case, str(case.path), track)
        st.video(clip, autoplay=True, muted=True, loop=True)
    except ForensicsError as error:
        st.warning(plain(str(error)))
    seconds = track["end_time"].timestamp() - track["start_time"].timestamp()
    st.markdown(
        f"**{plain(track['camera'])}** {plain(f'{_when(track)}, for {spell_duration(seconds)}')}"
    )
    st.text(track["explanation"])
    facts = [f"Track {track['track_id']}", f"score {track['score']:.2f} by model {track['model']}"]
    if track["path"]:
        facts.append(f"{_into(track)} into {track['path']}")
    if track["start_time"] != track["recorded_start_time"]:
        facts.append(
            f"the recorder's clock showed {track['recorded_start_time']:%Y-%m-%d %H:%M:%S}"
        )
    st.caption(plain(", ".join(facts)))


@st.cache_data(max_entries=8, show_spinner=False)
def _clip(_case: Case, path: str, track: Track) -> bytes:
    """Kept by the track's whole row, so that a corrected time is never shown stale."""
    return _case.clip(track["track_id"])


def _when(track: Track) -> str:
    if track["time_source"] == "undated":
        return f"{_into(track)} into undated {Path(track['path'] or 'import').name}"
    flag = f" %Z ({track['time_flag']})" if track["time_flag"] else ""
    return f"{track['start_time']:%a %Y-%m-%d %H:%M:%S{flag}}"


def _into(track: Track) -> timedelta:
    return timedelta(seconds=int(track["media_s"]))
