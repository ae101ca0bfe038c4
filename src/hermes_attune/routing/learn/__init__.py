"""Fitting the router to one install's history."""
