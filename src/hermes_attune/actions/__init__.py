"""What the commands, `/attune` and the dashboard share."""
