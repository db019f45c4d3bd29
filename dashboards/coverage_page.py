"""What was examined, and what was not."""

import pyarrow as pa
import streamlit as st
from plain_text import plain

from forensics import Case
from forensics.search.status import Status, in_words

MOST_ROWS = 2000


def show(case: Case) -> None:
    status = _status(case, case.revision())
    st.markdown("##### Cameras")
    _table(status.cameras)
    st.caption(plain(f"Times are in {status.timezone}."))
    st.markdown("##### Not examined")
    if len(status.gaps):
        st.caption("No search can find what happened in these spans.")
        _table(status.gaps)
    elif "unreadable" in status.files["status"].to_pylist():
        st.warning("Some files of unknown time could not be read. They are listed below.")
    elif any(status.cameras["files"].to_pylist()):
        st.success("All footage from each camera's first moment to its last was examined.")
    if not all(status.cameras["files"].to_pylist()):
        st.info("Cameras without files hold imported tracks. What those leave out is not known.")
    if len(status.files):
        st.markdown("##### Files that need a look")
        _table(status.files)


@st.cache_data(max_entries=2, show_spinner=False)
def _status(_case: Case, revision: str) -> Status:
    return _case.status()


def _table(table: pa.Table) -> None:
    rows = in_words(table.slice(0, MOST_ROWS))
    headed = [{name.capitalize(): value for name, value in row.items()} for row in rows]
    st.dataframe(headed, hide_index=True, placeholder="")
    if len(table) > MOST_ROWS:
        st.warning(f"There are {len(table) - MOST_ROWS:,} more. `forensics sql` can list them all.")
