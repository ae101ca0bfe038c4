"""What the built-in sources share: HTTP, git, child processes, a cache and wording."""
