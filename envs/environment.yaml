# The same packages as `make` installs, for conda: conda env create --file envs/environment.yaml
name: lexicortex
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable ..
