"""Removes hot pixels from an image of a galaxy that has missing values (synthetic data).

A pixel is hot if it lies far above the ring of its neighbours. It then takes their median, and so
does a dead one. Missing values are left out of every window, so they do not spread.

It shows the picture, or saves it if it is given a file's name.
"""

import sys

import matplotlib.pyplot as plt
import numpy as np

import ordstat

NEIGHBOURS = np.ones((5, 5), bool)
NEIGHBOURS[2, 2] = False


def exposure(height, width):
    """An image with a dead column, a dead patch and some dead pixels; and where it is hot."""
    rng = np.random.default_rng(0)
    y, x = np.mgrid[-1 : 1 : height * 1j, -1.3 : 1.3 : width * 1j]
    radius = np.hypot(x, 1.4 * y)
    arms = 1 + np.cos(2 * np.arctan2(1.4 * y, x) - 9 * radius)
    image = rng.poisson(100 + 250 * np.exp(-3 * radius) * (0.5 + arms)).astype(np.float32)
    is_hot = rng.random(image.shape) < 0.01
    image[is_hot] += rng.uniform(300, 3000, is_hot.sum())
    image[rng.random(image.shape) < 0.01] = np.nan
    image[:, width // 3] = np.nan
    image[height // 8 : height // 4, 3 * width // 4 : 7 * width // 8] = np.nan
    return image, is_hot & ~np.isnan(image)


def repaired(image):
    """The repaired image, and which pixels were hot. The inside of a large hole stays missing."""
    around = ordstat.local(image, footprint=NEIGHBOURS, min_count=5)
    median = around.median()
    is_hot = image - median > 8 * around.mad("normal")
    return np.where(is_hot | np.isnan(image), median, image), is_hot


def picture(before, after):
    figure, panels = plt.subplots(1, 2, figsize=(11, 4.4), layout="constrained")
    colours = plt.colormaps["gray"].with_extremes(bad="tab:blue")
    for panel, image, title in zip(panels, (before, after), ("as taken", "repaired"), strict=True):
        panel.imshow(image, cmap=colours, vmin=60, vmax=450, interpolation="nearest")
        panel.set(title=title, xticks=[], yticks=[])
    figure.supxlabel("A synthetic galaxy. Missing values are blue.")
    return figure


def main(height=240, width=320, path=None):
    image, planted = exposure(height, width)
    cleaned, found = repaired(image)
    print(f"found {(found & planted).sum()} of {planted.sum()} hot pixels")
    print(f"{(found & ~planted).sum()} others were taken for hot")
    print(f"{np.isnan(image).sum()} values were missing, and {np.isnan(cleaned).sum()} still are")
    figure = picture(image, cleaned)
    figure.savefig(path) if path else plt.show()


if __name__ == "__main__":
    main(path=sys.argv[1] if sys.argv[1:] else None)
