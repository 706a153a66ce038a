"""The HTML report. Each module turns one part of a segmentation into what the templates show."""
