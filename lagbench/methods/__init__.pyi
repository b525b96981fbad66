from ._shared.calibration import is_transient as is_transient
from ._shared.graph_posterior import node_distributions as node_distributions
from ._shared.lags import lagged as lagged
from ._shared.levels import at_common_level as at_common_level
from ._shared.surrogates import surrogates as surrogates
