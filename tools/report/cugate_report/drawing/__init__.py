"""The two outputs, drawn from the same charts: the page with Jinja2, and figure files with matplotlib."""
