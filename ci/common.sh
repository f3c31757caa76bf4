# What the scripts that build this repository share. Sourcing it changes nothing on the machine.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m "${CUGATE_BUILD_DIR:-$root/build}")
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs the Debian packages that are missing. With program=package, the program may come from anywhere on PATH.
# Other distributions are left to their owners, and CMake names what they lack.
need() {
  command -v apt-get >/dev/null || return 0
  local missing=() item
  for item; do
    if [[ $item == *=* ]]; then
      command -v "${item%=*}" >/dev/null || missing+=("${item#*=}")
    elif [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$item" 2>/dev/null) != installed ]]; then
      missing+=("$item")
    fi
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}"
  # One at a time, since .ci/run has two scripts going.
  as_root flock /var/lib/apt apt-get update -qq &&
    as_root flock /var/lib/apt env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Arguments go to CMake. A tree that exists keeps its generator and its settings.
configure() {
  need g++=g++ cmake=cmake ninja=ninja-build make=make git=git libboost-dev nlohmann-json3-dev libcli11-dev libfmt-dev libgtest-dev
  CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S "$root" -B "$build" -DCUGATE_BUILD_TESTS=ON "$@"
}

# Installs into a virtual environment in the build tree, and puts that on PATH. Arguments go to pip.
pip_install() {
  if [[ ! -x $build/venv/bin/pip ]]; then
    python3 -c 'import ensurepip' 2>/dev/null || need python3-venv ca-certificates || return
    python3 -m venv "$build/venv" || return
  fi
  PATH=$build/venv/bin:$PATH
  pip install --quiet --disable-pip-version-check "$@"
}

# After pip_install of nanobind. With these, configure builds the pytest plug-in too.
need_python_headers() {
  [[ -f $(python3 -c 'import sysconfig; print(sysconfig.get_config_h_filename())') ]] || need python3-dev
}
# shellcheck disable=SC2034
with_python=(-DCUGATE_PYTHON=ON -DPython_EXECUTABLE="$build/venv/bin/python3")

# After configure. Kernel checks read binaries with cuobjdump and nvdisasm, which a toolkit may lack.
need_binary_tools() {
  local missing=() tool path
  for tool in cuobjdump nvdisasm; do
    path=$(sed -n "s/^_cugate_$tool:FILEPATH=//p" "$build/CMakeCache.txt")
    [[ -z $path || -x $path ]] || missing+=("nvidia-cuda-$tool") # a build without CUDA does not look for them
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}"
  pip_install --retries 1 "${missing[@]}" || return
  local folders=("$build"/venv/lib/python*/site-packages/nvidia/cu*/bin)
  PATH=$PATH:${folders[-1]} cmake -S "$root" -B "$build" -U _cugate_cuobjdump -U _cugate_nvdisasm >/dev/null
}
