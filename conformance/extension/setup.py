from Cython.Build import cythonize
from setuptools import setup

setup(ext_modules=cythonize("primes.pyx", language_level=3), py_modules=[])
