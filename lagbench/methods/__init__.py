"""Causal discovery methods, one to a file.

These parameters mean the same in every built-in method whose own docstring does not describe them.

Parameters
----------
horizon
    How many samples back the first lag lies. The default is the series' own: 1 in true time, and 5% of the
    mean lineage in pseudotime.
nominal
    Give p-values even where they do not keep their level.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
