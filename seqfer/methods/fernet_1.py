"""A narrow CNN of six convolutions and three dense layers, with local response normalisation.

The FELW paper. Its faces are 120x120, so the net first enlarges the 64x64 crop to that.
The order of the layers is the paper's. Their sizes, the normalisation's strength and the training are ours.
"""

from sklearn.pipeline import make_pipeline

from seqfer.features.channels import PICTURE
from seqfer.learning.estimators.networks import ConvolutionalNet, Layer
from seqfer.learning.method import FrameMethod

LAYERS = (
    Layer(16, kernel=7, stride=3, normalised=True),
    Layer(16, normalised=True, pool="max"),
    Layer(32, normalised=True, pool="max"),
    Layer(32),
    Layer(32),
    Layer(32, pool="max"),
)
METHOD = FrameMethod(
    channel=PICTURE,
    pipeline=make_pipeline(ConvolutionalNet(120, LAYERS, hidden=(128, 128))),
    reported="FELW 50.3",
    extra="torch",
    most_of_a_class=None,
    most_folds=5,
)
