"""A tiny pycortex subject: each hemisphere is a sheet of 40 × 30 mm, at x = ∓10 mm."""

import json

import nibabel
import numpy as np

SHAPE = (15, 22, 17)
# Its first axis runs from right to left, as in many scans.
AFFINE = np.array([[-2.0, 0, 0, 14], [0, 2, 0, -1], [0, 0, 2, -1], [0, 0, 0, 1]])
X, Y, Z = np.moveaxis(
    nibabel.affines.apply_affine(AFFINE, np.moveaxis(np.indices(SHAPE), 0, -1)), -1, 0
)
MASK = np.abs(np.abs(X) - 10) <= 2
PATCH = MASK & (X < 0) & (Y > 28) & (Z > 20)
"""The top front corner of the left hemisphere, which is the top left corner of the flatmap."""

OVERLAY = """<svg xmlns="http://www.w3.org/2000/svg" width="800" height="300"
 xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape">
<g inkscape:label="rois" inkscape:groupmode="layer" id="rois">
<g inkscape:label="shapes" inkscape:groupmode="layer" id="shapes">
<g inkscape:label="=front &lt;b&gt;" inkscape:groupmode="layer">
<path style="fill:none" d="M -5,-5 L 120,-5 L 120,100 L -5,100 Z"/></g>
<g inkscape:label="other side" inkscape:groupmode="layer">
<path style="fill:none" d="M 680,-5 L 805,-5 L 805,100 L 680,100 Z"/></g>
<g inkscape:label="never drawn" inkscape:groupmode="layer"/></g>
<g inkscape:label="labels" inkscape:groupmode="layer" id="labels"/></g></svg>"""


def save_volume(path, values, affine=AFFINE):
    nibabel.save(nibabel.Nifti1Image(np.asarray(values, np.float32), affine), path)
    return str(path)


def save_subject(folder, suffix="gii"):
    y, z = (axis.ravel() for axis in np.mgrid[0:41:2, 0:31:2].astype(float))
    corners = np.arange(len(y)).reshape(21, 16)[:-1, :-1].ravel()[:, None]
    polys = np.vstack([np.add(corners, [0, 16, 1]), np.add(corners, [1, 16, 17])]).astype(np.int32)
    (folder / "surfaces").mkdir(parents=True)
    for name, side in (("lh", -1), ("rh", 1)):
        fold = 10 + np.sin(y / 3) / 2
        surfaces = {"wm": (side * (fold - 1), y, z), "pia": (side * (fold + 1), y, z)}
        for kind, points in (surfaces | {"flat": (side * y, z, 0 * z)}).items():
            path = folder / f"surfaces/{kind}_{name}.{suffix}"
            _save_surface(path, np.column_stack(points).astype(np.float32), polys)
    transform = folder / "transforms/auto"
    transform.mkdir(parents=True)
    matrices = {"coord": np.linalg.inv(AFFINE).tolist(), "magnet": np.eye(4).tolist()}
    (transform / "matrices.xfm").write_text(json.dumps(matrices))
    for name in ("reference", "mask_thick"):
        save_volume(transform / f"{name}.nii.gz", MASK)
    (folder / "overlays.svg").write_text(OVERLAY)
    return folder


def _save_surface(path, pts, polys):
    if path.suffix == ".npz":
        np.savez(path, pts=pts, polys=polys)
    else:
        arrays = [
            nibabel.gifti.GiftiDataArray(*a) for a in ((pts, "pointset"), (polys, "triangle"))
        ]
        nibabel.save(nibabel.GiftiImage(darrays=arrays), path)
