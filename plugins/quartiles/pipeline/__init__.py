"""A segmentation's steps: set it up, build it, judge its batches, recluster it."""
