# USD was built with these headers, and its classes' layouts depend on them. The denoiser needs the newer library of
# environment.yml. So all of motu is compiled with the old headers, and linked with the new library.
channels:
  - conda-forge
dependencies:
  - tbb-devel=2021.13
