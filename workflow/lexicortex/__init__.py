"""Language models against fMRI: the library under the lexicortex workflow."""
