"""The detectors. To add one, write a function that yields `Series`, and list it here."""

from quartiles.monitor.detectors.bands import bands
from quartiles.monitor.detectors.clusters import clusters
from quartiles.monitor.detectors.conditions import conditions
from quartiles.monitor.detectors.duplicates import duplicates
from quartiles.monitor.detectors.mismatches import mismatches
from quartiles.monitor.detectors.moments import moments
from quartiles.monitor.detectors.relations import relations
from quartiles.monitor.detectors.volume import volume
from quartiles.monitor.series import Detector

DETECTORS: tuple[Detector, ...] = (volume, duplicates, conditions, bands, moments, relations, mismatches, clusters)
