"""The data and the recipe of the push-back detector."""
