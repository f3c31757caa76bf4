"""The two outputs, the page and the figure files. matplotlib draws the charts of both."""
