"""The names under which the manual of 0.1.0 shows these parts."""

from .dataset import Dataset
from .loop import LabellingLoop
from .measure_set import MeasureSet
from .options import dataset_options

Material, Battery, Sitting, material_options = Dataset, MeasureSet, LabellingLoop, dataset_options
