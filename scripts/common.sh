# shellcheck shell=bash
# What the scripts share: installing packages, finding the GPU and building. Source it after `set -euo pipefail`.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=${LANEWISE_BUILD_DIR:-$root/build}
PATH=$PATH:/usr/local/cuda/bin:/opt/rocm/bin
tools=${XDG_CACHE_HOME:-$HOME/.cache}/lanewise/venv
build_packages=(g++ cmake ninja-build libhwy-dev zlib1g-dev libfmt-dev gemmi-dev libcli11-dev libtomlplusplus-dev
  nlohmann-json3-dev libnetcdf-dev)

say() { echo "==> $*" >&2; }

fail() {
  say "$*"
  exit 1
}

package_version() {
  dpkg-query -W -f '${db:Status-Status} ${Version}\n' "$1" 2>/dev/null | sed -n 's/^installed //p' || true
}

# Installs those of the Debian packages named that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "This is not Debian or Ubuntu, so install the equivalents of these packages yourself: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ -n $(package_version "$package") ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "There is no sudo. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing missing packages with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Installs a requirements file into the scripts' own Python environment, which lasts from run to run.
use_python_tools() {
  install_packages python3-venv python3-dev
  [[ -x $tools/bin/pip ]] || python3 -m venv "$tools"
  "$tools/bin/pip" install --quiet --disable-pip-version-check --no-cache-dir --requirement "$root/$1"
}

# Such as "80;90", or nothing.
nvidia_architectures() {
  nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
    sed -nE 's/^([0-9]+)\.([0-9])$/\1\2/p' | sort -u | paste -sd ';' || true
}

# Such as 13, or nothing.
nvcc_release() {
  nvcc --version 2>/dev/null | sed -nE 's/.*release ([0-9]+)\..*/\1/p' || true
}

# Such as "gfx90a", or nothing. The kernel's driver gives that as 90010, and 0 for a CPU.
amd_architectures() {
  local version
  sed -nE 's/^gfx_target_version ([1-9][0-9]*)$/\1/p' /sys/class/kfd/kfd/topology/nodes/*/properties 2>/dev/null |
    sort -u | while read -r version; do
    printf 'gfx%d%x%x\n' $((version / 10000)) $((version / 100 % 100)) $((version % 100))
  done | paste -sd ';' || true
}

# Sets gpu_options to the CMake options for the GPUs of this machine.
choose_gpus() {
  gpu_options=(-DLANEWISE_CUDA=OFF -DLANEWISE_HIP=OFF)
  [[ ${LANEWISE_GPU:-} != [Oo][Ff][Ff] ]] || return 0
  local nvidia amd release
  nvidia=$(nvidia_architectures)
  release=$(nvcc_release)
  amd=$(amd_architectures)
  [[ -n $nvidia$amd ]] || say "Found no GPU: using the CPU."

  if [[ -n $nvidia && -n $release ]] && ((release < 12)); then
    say "Found an NVIDIA GPU, but nvcc $release lacks C++20. Install NVIDIA's CUDA Toolkit 13 to use it; building without it."
  elif [[ -n $nvidia && -n $release ]]; then
    say "Using CUDA for compute capability $nvidia."
    gpu_options+=(-DLANEWISE_CUDA=ON "-DCMAKE_CUDA_ARCHITECTURES=$nvidia")
  elif [[ -n $nvidia ]]; then
    say "Found an NVIDIA GPU but no nvcc. Install the CUDA Toolkit to use it; building without it."
  fi

  if [[ -n $amd ]] && command -v hipcc >/dev/null; then
    say "Using HIP for $amd."
    gpu_options+=(-DLANEWISE_HIP=ON "-DCMAKE_HIP_ARCHITECTURES=$amd")
    [[ $(command -v hipcc | xargs readlink -f) != /usr/bin/hipcc ]] || install_packages librocprim-dev libvkfft-dev
    [[ $(package_version hipcc) != 5.2.* ]] || gpu_options+=(-C "$root/cmake/debian-hip/cache.cmake")
  elif [[ -n $amd ]]; then
    say "Found an AMD GPU but no hipcc. Install ROCm to use it; building without it."
  fi
}

# build "EXTRA PACKAGES" CMAKE_OPTION...: installs what is missing, configures and builds. Later options win.
build() {
  local extra_packages
  read -ra extra_packages <<<"$1"
  shift
  install_packages "${build_packages[@]}" "${extra_packages[@]}"
  choose_gpus
  local failure="The build failed."
  [[ ${gpu_options[*]} != *=ON* ]] || failure+=" If the GPU's compiler is the cause, LANEWISE_GPU=off builds without it."
  # Unlike -G, the variable leaves a tree that was made for another generator usable.
  CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} \
    cmake -S "$root" -B "$build_dir" -DLANEWISE_BUILD_APPS=ON "${gpu_options[@]}" "$@" >&2 || fail "$failure"
  cmake --build "$build_dir" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" >&2 || fail "$failure"
}
