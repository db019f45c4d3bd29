"""The dashboard's entry point. `forensics dashboard` runs it, with the case as its argument."""

import logging
import sys
from functools import partial
from importlib import import_module

import streamlit as st
from plain_text import plain

from forensics import Case, ForensicsError

USER_HEADER = "X-Forwarded-User"
PAGES = {
    "overview": "Overview",
    "search": "Search",
    "activity": "Activity",
    "coverage": "Coverage",
    "models": "Models",
    "setup": "Camera set-up",
    "sql": "SQL",
}
STYLE = """<style>
[data-testid='stMainBlockContainer'] { padding: 4.4rem 2rem 2rem; max-width: 1700px }
[data-testid='stHeader'] { border-bottom: 1px solid #e2e8f0 }
[data-testid='stHeaderActionElements'] { display: none }
/* A table's own download button would save names that a spreadsheet runs as formulas. */
[data-testid='stElementToolbar'] { display: none }
h4 { padding: 0 0 1rem !important }
video { max-height: 66vh; background: #0f172a; border-radius: 8px }
</style>"""


def main() -> None:
    st.set_page_config("forensics", layout="wide")
    st.html(STYLE)
    author = None
    if "--behind-proxy" in sys.argv[2:]:
        # Headers arrive as Latin-1, whatever they were written in.
        sent = st.context.headers.get(USER_HEADER, "")
        author = sent.encode("latin-1", "replace").decode(errors="replace").strip()
        if not author:
            st.error(f"The proxy did not say who you are. It must send `{USER_HEADER}`.")
            return
    case = Case(sys.argv[1], author=author)
    st.session_state.pages = {
        name: st.Page(partial(_show, name, case), title=title, url_path=name, default=not number)
        for number, (name, title) in enumerate(PAGES.items())
    }
    page = st.navigation(list(st.session_state.pages.values()), position="top")
    try:
        if case.cameras():
            page.run()
        else:
            st.info("This case is empty. Run `forensics analyze FOOTAGE --case FOLDER` and reload.")
    except ForensicsError as error:
        st.error(plain(str(error)))
        if st.query_params:
            st.button("Start this page afresh", on_click=st.query_params.clear)
    except Exception:
        logging.getLogger("forensics").exception("A fault in forensics:")
        st.error("This page met a fault in forensics. The dashboard's terminal shows where.")


def _show(name: str, case: Case) -> None:
    import_module(f"{name}_page").show(case)


# Dask's workers import this file too, when a page starts them.
if __name__ == "__main__":
    main()
