"""The model that says whether a message needs the calendar or the weather."""
