"""The dashboard's entry point. `forensics dashboard` runs it, with the case as its argument."""

import sys

import streamlit as st
from coverage_page import show_coverage
from plain_text import plain
from tracks_page import show_tracks

from forensics import Case, ForensicsError

case = Case(sys.argv[1])
st.set_page_config("forensics", layout="wide")
page = st.navigation(
    [
        st.Page(lambda: show_tracks(case), title="Tracks", url_path="tracks", default=True),
        st.Page(lambda: show_coverage(case), title="Coverage", url_path="coverage"),
    ],
    position="top",
)
st.html("<style>[data-testid='stMainBlockContainer'] { padding: 4.5rem 2rem 1rem }</style>")
try:
    if case.cameras():
        page.run()
    else:
        st.info("This case is empty. Run `forensics analyze FOOTAGE --case FOLDER`, then reload.")
except ForensicsError as error:
    st.error(plain(str(error)))
