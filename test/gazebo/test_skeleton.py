import cv2
import numpy as np
import pytest
from scipy import ndimage

from rpca_map_cleaner.gazebo.skeleton import thinned


def walls(solid):
    return ndimage.label(solid, np.ones((3, 3)))


def count_rooms(solid):
    return ndimage.label(~np.pad(solid, 1))[1]


@pytest.mark.parametrize("blur", [1, 3])
def test_no_wall_is_parted_or_pierced(blur):
    solid = cv2.blur(np.random.default_rng(0).random((40, 40)), (blur, blur)) > 0.5
    left = thinned(solid, 3)
    assert walls(left)[1] == len(set(walls(solid)[0][left]))
    assert count_rooms(left) == count_rooms(solid)
    assert left.sum() < 0.7 * solid.sum()
