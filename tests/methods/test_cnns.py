import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from seqfer import SeqferError
from seqfer.methods import cnn_mcf_elm, fernet_2, fernet_3


def test_fernet_3_differs_in_the_normalisation_alone():
    second, third = (module.METHOD.pipeline[0].get_params() for module in (fernet_2, fernet_3))
    assert [layer.normalised for layer in second["layers"]] == [True, True, True, False, False]
    assert third == second | {"layers": tuple(replace(layer, normalised=False) for layer in second["layers"])}


def test_faces_are_turned_three_ways(monkeypatch):
    rows = np.zeros((4, 4096), np.uint8)
    rows[:, 0] = [1, 2, 3, 4]  # the top left corner
    corners = [63 * 64, 4095, 63]
    assert [copy.argmax(axis=1).tolist() for copy in cnn_mcf_elm.turned(rows)] == [[corner] * 4 for corner in corners]
    monkeypatch.setattr(cnn_mcf_elm, "_MOST_TURNED_EVERY_WAY", 3)
    (copy,) = cnn_mcf_elm.turned(rows)
    assert copy.argmax(axis=1).tolist() == [*corners, corners[0]] and copy.max(axis=1).tolist() == [1, 2, 3, 4]


def test_reading_the_methods_imports_no_pytorch():
    code = "import sys, seqfer.learning.registry as m; m.in_order(); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_fitting_without_pytorch_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "seqfer.learning.nets.augment", raising=False)
    with pytest.raises(SeqferError, match="needs the extra 'torch'"):
        fernet_2.METHOD.pipeline[0].fit(np.zeros((2, 4096)), np.eye(2), np.ones(2))
