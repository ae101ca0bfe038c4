"""A person's own words about how the agent must work: noticed, kept, sent again and checked."""
