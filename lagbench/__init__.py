"""Fair benchmarks for causal discovery in time series."""

import lazy_loader

__version__ = "0.2.0"

# pytest imports this package on every run, so each name of __init__.pyi is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
