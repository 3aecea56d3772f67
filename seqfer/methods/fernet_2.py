"""A wider CNN after ZFNet: five convolutions and three dense layers, with local response normalisation.

The FELW paper. Its faces are 120x120, so the net first enlarges the 64x64 crop to that.
The order of the layers is the paper's. Their sizes, the normalisation's strength and the training are ours.
"""

from sklearn.pipeline import make_pipeline

from seqfer.features.channels import PICTURE
from seqfer.learning.estimators.networks import ConvolutionalNet, Layer
from seqfer.learning.method import FrameMethod

LAYERS = (
    Layer(32, kernel=7, stride=3, normalised=True, pool="max"),
    Layer(64, normalised=True, pool="max"),
    Layer(96, normalised=True),
    Layer(96),
    Layer(64, pool="max"),
)
METHOD = FrameMethod(
    channel=PICTURE,
    pipeline=make_pipeline(ConvolutionalNet(120, LAYERS, hidden=(256, 256))),
    reported="FELW 59.4",
    extra="torch",
    most_of_a_class=None,
    most_folds=5,
)
