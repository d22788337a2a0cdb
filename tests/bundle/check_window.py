"""The screenshot that is named shows slices, and text although the machine has no font."""

import sys

import cv2
import numpy as np

pixels = cv2.imread(sys.argv[1])
is_grey = pixels.min(axis=2) == pixels.max(axis=2)
assert len(np.unique(pixels[is_grey])) > 150, "no slice is drawn"
# Boxes in place of letters would have only a few shades.
menu_bar = pixels[2:22, :300]
assert len(np.unique(menu_bar)) > 100, "the menus have no text"
