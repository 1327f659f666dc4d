"""Durations, calendars, time zones and local clocks."""
