"""Keep users' text as text. Streamlit reads most labels as Markdown, and fetches their images."""

import re


def plain(text: str) -> str:
    # The joiner is invisible. It keeps addresses and :codes: from being found after unescaping.
    escaped = re.sub(r"[!-/:-@\[-`{-~]", lambda mark: "\\" + mark[0], text)
    return re.sub(r"(?<=\\:)(?=[^\d\s])|(?<=\\@)|(?<=www)", "\u2060", escaped)
