"""What the features are lent: the profile, the turn, threads, HTTP, processes, git and zones."""
