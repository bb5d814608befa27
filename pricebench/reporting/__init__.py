"""Findings as people read them: terminal text, Markdown, LaTeX, HTML, data files and figures."""
