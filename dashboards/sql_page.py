"""A read-only query of the user's own."""

import address
import pyarrow as pa
import streamlit as st
from outputs import downloads
from plain_text import plain

from forensics import Case, UsageError
from forensics.formats import counted
from forensics.search.queries import Limits
from forensics.search.results import as_text

EXAMPLES = {
    "Tracks by hour": (
        "SELECT camera, date_trunc('hour', start_time) AS hour, count(*) AS tracks\n"
        "FROM tracks GROUP BY ALL ORDER BY ALL"
    ),
    "Longest visits": (
        "SELECT track_id, camera, start_time, epoch(end_time - start_time) AS seconds\n"
        "FROM tracks ORDER BY seconds DESC LIMIT 20"
    ),
    "Notes": "SELECT time, author, camera, track_id, verdict, note FROM reviews ORDER BY number",
    "The columns of a view": "DESCRIBE tracks",
}


def show(case: Case) -> None:
    limits, query = Limits(), address.value("query")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Start from an example", width="content")
        for label, example in EXAMPLES.items():
            st.button(label, on_click=address.change, kwargs={"query": example})
    with st.form("sql", border=False):
        typed = st.text_area("One SELECT, in DuckDB's SQL", query or "", height=150)
        if st.form_submit_button("Run", type="primary"):
            address.change(query=typed)
            query = typed.strip()
    st.caption(
        "The views are `tracks`, `points`, `events`, `nuisance`, `doubts`, `recordings`, "
        f"`coverage`, `reviews` and `verdicts`. A query cannot change the case, and stops at "
        f"{limits.seconds:g} s or {limits.rows:,} rows. What was not examined is in `coverage`."
    )
    if not query:
        return
    try:
        with st.spinner("Running", show_time=True):
            answer = case.limited_sql(query, limits)
    except UsageError as error:
        st.error(plain(str(error)))
        return
    rows: pa.Table = answer.rows
    if answer.is_cut_short:
        st.warning(f"These are only the first {len(rows):,} rows. `forensics sql` gives them all.")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"##### {counted(len(rows), 'row')}", width="stretch")
        downloads("query", lambda: rows)
    st.dataframe(as_text(rows), hide_index=True)
