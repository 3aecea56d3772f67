"""The default: HMMs and a KNN vote, and an SVM decides when they differ.

Zhang and Wang, Computer Engineering 36(23), 2010. The channels and all sizes are ours.
"""

import numpy as np
from sklearn.pipeline import make_pipeline

from seqfer.features.channels import EMBEDDING, GRADIENTS, SHAPE
from seqfer.learning.estimators.axes import PrincipalAxes
from seqfer.learning.method import SequenceMethod

_JAW_LESS = np.repeat([0.3, 1], [2 * 17, 2 * 51])  # the jaw's outline says more about who it is

METHOD = SequenceMethod(
    channels={
        SHAPE: make_pipeline(PrincipalAxes(40, whitening=0.75, emphasis=_JAW_LESS, spread=0.7)),
        EMBEDDING: make_pipeline(PrincipalAxes(150, whitening=0.5, spread=1.35)),
        GRADIENTS: make_pipeline(PrincipalAxes(50, whitening=0.5, spread=0.7)),
    },
    decider="hybrid",
    reported="better than each member",
)
