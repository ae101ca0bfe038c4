"""The data and the recipe of the state and topic detector."""
