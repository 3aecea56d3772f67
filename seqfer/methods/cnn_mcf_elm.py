"""Three layers of a small CNN, pooled at three scales and joined, into an extreme learning machine.

Shi, Zou and Zhang. The net's sizes and training, the pooling by means, and the ELM's ridge and weights of 1 or -1
are ours. So are two savings on a large set: each face is turned one way only, and the ELM sees 60,000 of the rows.
"""

import numpy as np
from sklearn.pipeline import make_pipeline

from seqfer.face.geometry import CROP_SIZE
from seqfer.features.channels import PICTURE
from seqfer.learning.estimators.elm import ExtremeLearningMachine
from seqfer.learning.estimators.networks import Layer, PooledFeatureNet
from seqfer.learning.method import FrameMethod

_MOST_TURNED_EVERY_WAY = 20_000


def turned(rows: np.ndarray) -> list[np.ndarray]:
    """Copies turned by 90, 180 and 270 degrees. Of a large set, one copy, whose rows take those turns in rotation."""
    faces = rows.reshape(-1, CROP_SIZE, CROP_SIZE)
    copies = [np.rot90(faces, quarters, axes=(1, 2)) for quarters in (1, 2, 3)]
    if len(rows) > _MOST_TURNED_EVERY_WAY:
        copies = [np.choose(np.arange(len(rows))[:, None, None] % 3, copies)]
    return [copy.reshape(rows.shape) for copy in copies]


LAYERS = (Layer(16, kernel=5, pool="max"), Layer(32, kernel=5, pool="mean"), Layer(64, kernel=5, pool="mean"))
METHOD = FrameMethod(
    channel=PICTURE,
    pipeline=make_pipeline(PooledFeatureNet(48, LAYERS), ExtremeLearningMachine(10_000)),
    variants=turned,
    reported="FER2013 79.0, CK+ 98.7",
    extra="torch",
    most_of_a_class=None,
    most_folds=5,
)
