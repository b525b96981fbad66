"""Systems with a known graph, and the parts from which a new one is built.

These parameters mean the same in every built-in generator whose own docstring does not describe them.

Parameters
----------
n_nodes
    The number of variables. The default is 10, or as many as a given graph has.
graph
    The spec of a graph, such as `scale_free[m=2]`, or a networkx graph.
coupling
    An edge's weight w is this times a number drawn from 0.5 to 1.5.
negative
    The chance that an edge's weight is negative.
distribution
    The law of the noise: "gaussian", "student" (3 degrees of freedom), "laplace" or "uniform".
burn_in
    The steps that are simulated before the record begins.
decoys
    Further genes `decoy1`, … that switch on or off on a hidden timer of their own, and have no edges.
exponent
    The Hill exponent n. Higher makes a gene's response more like a switch.
intrinsic_noise
    Noise whose variance is this squared, times the gene's level.
rate_spread
    The standard deviation of the logarithm of the rate, which is drawn for each cell and gene.
protein
    Regulation runs through an unrecorded protein that trails each transcript.
"""

from lagbench.core import portable
from lagbench.generators._simulation.dynamics import Flow, Map
from lagbench.generators._simulation.markov_chains import Jumps, simulate_chain, simulate_jumps
from lagbench.generators._simulation.network import GraphLike, Network, draw_network
from lagbench.generators.drunkard import drunkard_transitions
from lagbench.generators.wright_fisher import wright_fisher_transitions

__all__ = [
    "Flow",
    "GraphLike",
    "Jumps",
    "Map",
    "Network",
    "draw_network",
    "drunkard_transitions",
    "portable",
    "simulate_chain",
    "simulate_jumps",
    "wright_fisher_transitions",
]
