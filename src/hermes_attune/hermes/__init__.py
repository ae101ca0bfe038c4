"""We call Hermes: the only code that imports it."""

AUXILIARY_TASK = "attune"
"""Our name in Hermes' model picker."""
