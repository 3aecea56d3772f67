import numpy as np
from output.invented import invented

from seqfer.export.lanes import Lanes


def test_a_lane_is_empty_where_frames_were_lost():
    result = invented(["a"], frames=20, faces=1)
    result.timeline.loc[10:, "time"] += 2
    assert np.allclose([each[1:] for each in Lanes(result).expressions(1)], [(0, 3.8)])
    result.run["input"]["damaged_seconds"] = [[0.9, 3.0]]
    assert np.allclose([each[1:] for each in Lanes(result).expressions(1)], [(0, 1), (3, 3.8)])
    assert Lanes(result).columns(1, 4)[0].tolist() == [0, -1, -1, 0]
