# shellcheck shell=bash
# Sourced by ./run, ./check and .ci/run. Creates the conda environment when it is missing or
# environment.yml has changed, and puts its tools first on PATH.

MOTU_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# create_environment PREFIX FILE
create_environment() {
  local prefix=$1 file=$2 manager
  cmp -s "$file" "$prefix/created-from.yml" && return
  manager=$(type -P micromamba mamba conda | head -n 1) || true
  manager=${manager:-${MAMBA_EXE:-${CONDA_EXE:-}}}
  if [[ -z $manager ]]; then
    echo "motu takes its compiler and libraries from conda-forge, and needs micromamba, mamba or conda on PATH." >&2
    echo "To get micromamba: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
    return 1
  fi
  echo "Creating the environment in $prefix" >&2
  rm -rf "$prefix"
  "$manager" env create --quiet --yes --prefix "$prefix" --file "$file" >&2
  cp "$file" "$prefix/created-from.yml"
}

# build PRESET [TARGET]: quiet when there is nothing to do. Standard output stays free for the program.
build() {
  (
    cd "$MOTU_ROOT" || exit
    local folder=build
    [[ $1 == release ]] || folder=build-$1
    [[ -f $folder/build.ninja ]] || cmake --preset "$1" --log-level=WARNING
    cmake --build --preset "$1" --target "${2:-all}" | { grep --line-buffered -v -e 'no work to do' -e 'Re-checking globbed' || true; }
  ) >&2
}

# What tests/browser needs. conda-forge has no Chromium, so it comes from the system.
has_browser() { type -P chromium chromedriver >/dev/null; }

create_environment "$MOTU_ROOT/.env" "$MOTU_ROOT/environment.yml"
create_environment "$MOTU_ROOT/.env/tbb-headers" "$MOTU_ROOT/cmake/tbb-headers.yml"
export PATH="$MOTU_ROOT/.env/bin:$PATH"
# Flags from another activated environment would bring its headers and -march.
unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS
