"""The Report Card: every statistic of a study, gathered and weighed."""

from grasscard.card.card import Card
from grasscard.card.groups import Cards, grass_report_by
from grasscard.card.report import grass_report

__all__ = ["Card", "Cards", "grass_report", "grass_report_by"]
