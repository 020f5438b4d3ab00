# OSPRay needs a newer Python than motu's environment has, so bench/run creates this one in .env-ospray/.
name: motu-ospray
channels:
  - conda-forge
dependencies:
  - ospray=3.2
