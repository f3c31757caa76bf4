"""What each chart shows. How it is drawn is left to `drawing`."""
