"""What was examined, and what was not."""

import streamlit as st
from plain_text import plain

from forensics import Case
from forensics.search.status import in_words


def show_coverage(case: Case) -> None:
    status = case.status()
    st.subheader("Cameras")
    st.caption(plain(f"Times are in {status.timezone}."))
    st.dataframe(in_words(status.cameras), hide_index=True)
    st.subheader("Not examined")
    if len(status.gaps):
        st.dataframe(in_words(status.gaps), hide_index=True)
    else:
        st.success("Everything from each camera's first moment to its last was examined.")
    if len(status.files):
        st.subheader("Files that need a look")
        st.dataframe(in_words(status.files), hide_index=True)
