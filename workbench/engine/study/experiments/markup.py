"""A table as plain text, HTML or Markdown."""

import html
import re

from tabulate import tabulate

from workbench.engine.study.experiments.tables import Table


def as_text(table: Table) -> str:
    """The title, aligned columns and the notes, for a terminal."""
    return "\n\n".join(filter(None, (table.title, _body(table, "simple"), "\n".join(table.notes))))


def as_html(table: Table) -> str:
    """For a notebook, whose MathJax would otherwise take a name such as `$a$` for a formula."""
    notes = "".join(f"<p>{html.escape(note)}</p>" for note in table.notes)
    title = f"<p><b>{html.escape(table.title)}</b></p>"
    return f'<div class="tex2jax_ignore mathjax_ignore">{title}{_body(table, "html")}{notes}</div>'


def as_markdown(table: Table) -> str:
    """A pipe table between its title and its notes. Every name stays text."""

    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|~&$])", r"\\\1", " ".join(text.split()))

    table = table.with_text(escaped)
    return "\n\n".join([f"**{table.title}**", _body(table, "pipe"), *table.notes]) + "\n"


def _body(table: Table, style: str) -> str:
    if not table.rows:
        return ""
    aligned = ["left" if column < table.text_columns else "right" for column in range(len(table.header))]
    return tabulate(table.rows, table.header, style, disable_numparse=True, colalign=aligned)
