#!/usr/bin/env bash
# Rebuilds the sample code objects. Needs clang-22 and ld.lld-22.
set -euo pipefail
cd "$(dirname "$0")"

# build OUTPUT TARGET SOURCE [FLAG...]
build() {
  clang-22 --target=amdgcn-amd-amdhsa "-mcpu=$2" -nogpulib -cl-std=CL2.0 -O2 -gline-tables-only \
    -mllvm -amdgpu-internalize-symbols -fdebug-compilation-dir=programs/kernels \
    -include ../../cli/source/include/opencl.h "${@:3}" -o "$1"
  chmod 644 "$1"
}

build saxpy-gfx1100.hsaco gfx1100 saxpy.cl
build block-sum-gfx942.hsaco gfx942 block-sum.cl
build block-sum-race-gfx942.hsaco gfx942 block-sum.cl -DNO_BARRIER
