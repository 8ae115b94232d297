"""A report, a picture and a table to hand to others. Session text stays text in each."""

from inspector.sharing.palette import PAPER, Palette
from inspector.sharing.report import html_report
from inspector.sharing.shared_file import save_shared
from inspector.sharing.timeline import timeline_svg
from inspector.sharing.usage import usage_csv

__all__ = ["PAPER", "Palette", "html_report", "save_shared", "timeline_svg", "usage_csv"]
