"""The writer's own words, the note, and making outside text safe to quote."""
