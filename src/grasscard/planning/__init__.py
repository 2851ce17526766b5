"""Planning a study: how many subjects and raters an aim needs."""

from grasscard.planning.result import Plan

__all__ = ["Plan"]
