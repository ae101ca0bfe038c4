"""Finding what a description may mean in the git repository that the person works in."""
