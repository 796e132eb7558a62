"""Where each voxel lies: in the scanner's grid, in named regions, and on a picture of the brain."""
