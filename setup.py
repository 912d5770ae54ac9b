"""Builds the kernels. Set CCGCTX_BOUNDS_CHECK=1 for a slow build that checks every index."""

import os
import sys

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

checked = os.environ.get("CCGCTX_BOUNDS_CHECK") == "1"
# None of these reorders arithmetic or names a processor. They let loops that hold a branch
# vectorise, and stop GCC from unrolling or fusing a loop over lanes into scalars first.
flags = ["-O3", "-g0", "-fno-trapping-math", "-fno-math-errno", "-fno-wrapv"]
flags += ["--param=max-completely-peel-times=8", "--param=unroll-jam-max-unroll=1"]

# The kernels share one copy of Cython's own code, so they build and load faster.
SHARED = "ccgctx._util._shared"
build_dir = "build/checked" if checked else "build/fast"
kernels = Extension(
    "*", ["ccgctx/**/*.pyx"], extra_compile_args=[] if sys.platform == "win32" else flags
)

setup(
    packages=[*find_packages(include=["ccgctx*"]), "ccgctx.corpora"],
    package_dir={"ccgctx": "ccgctx", "ccgctx.corpora": "corpora"},
    ext_modules=cythonize(
        [kernels, Extension(SHARED, [f"{build_dir}/_shared.c"])],
        shared_utility_qualified_name=SHARED,
        build_dir=build_dir,
        compiler_directives={
            "language_level": 3,
            "boundscheck": checked,
            "initializedcheck": checked,
            "wraparound": False,
            "cdivision": True,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
