"""A run's results: as JSON, Markdown and HTML, compared and merged."""
