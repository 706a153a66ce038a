"""An operator for each step of a segmentation."""
