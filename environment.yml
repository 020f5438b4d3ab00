# The one environment that builds, tests and checks motu (linux-64). ./run and ./check create it in .env/.
name: motu
channels:
  - conda-forge
dependencies:
  # Toolchain. CUDA 13.0 accepts GCC up to 15. clang-tidy needs the headers of clangxx.
  - gxx_linux-64=15.3
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - clangxx=22.1
  - clang-tools=22.1
  # Rendering. Embree serves only the tests and benchmarks.
  - embree=4.4
  - tbb-devel=2023.1
  - libhwy=1.4
  - libopensubdiv=3.6
  - meshoptimizer=1.0
  - libuv=1.52
  - openimagedenoise=2.5
  - openmpi=5.0
  # Images and colour. Keep the "lib" prefixes: the plain names are older series.
  - libopenimageio=3.1
  - libopencolorio=2.5
  - openexr=3.4
  - libpng=1.6
  - libtiff=4.7
  # Scene input. This build of USD is the one without Qt.
  - openusd=25.05=py311*_0
  - libgl-devel=1.7
  - libopengl-devel=1.7
  - fast_float=8.1
  - libdeflate=1.25
  - xxhash=0.8
  - zlib=1.3
  - pugixml=1.15
  - icu=78
  - nlohmann_json=3.12
  # Command line and viewer.
  - fmt=12.2
  - cli11=2.7
  - indicators=2.3
  - cpp-httplib=0.43
  - libjpeg-turbo=3.2
  # Tests. minizip installs its own GoogleTest 1.16 over this one, so the versions must agree.
  - gtest=1.16
  # The benchmark driver, the browser tests, and checks for them, the page and the shell scripts.
  - python=3.11
  - numpy=2.4
  - ruff=0.16
  - mypy=2.3
  - shellcheck=0.11
  - pytest=9.1
  - selenium=4
  - websocket-client=1
  - typescript=5.9
  - biome=2.4
