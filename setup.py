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

setup(
    packages=[*find_packages(include=["ccgctx*"]), "ccgctx.corpora"],
    package_dir={"ccgctx": "ccgctx", "ccgctx.corpora": "corpora"},
    ext_modules=cythonize(
        Extension(
            "*", ["ccgctx/**/*.pyx"], extra_compile_args=[] if sys.platform == "win32" else flags
        ),
        build_dir="build/checked" if checked else "build/fast",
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
