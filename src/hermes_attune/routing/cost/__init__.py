"""What routing saved or would save."""
