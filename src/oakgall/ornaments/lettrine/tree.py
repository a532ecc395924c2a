"""The minimum spanning tree over a layer's centres of gravity (section 5 of the paper)."""

import numpy as np

from oakgall.records.arrays import Array, Floats
from oakgall.records.lettrine import Tree

FEW = 32  # points; up to here it is quicker to offer every pair than to triangulate


def span(points: Floats) -> Tree:
    """Return the shortest tree that joins the points."""
    # SciPy is imported late, so that the default search does not wait for it.
    from scipy.sparse import coo_array, csgraph

    if len(points) < 2:
        return Tree(np.zeros((0, 2), int), np.zeros(0))
    a, b = _possible_edges(points)
    # SciPy takes 0 for no edge, and two centres may coincide. Adding 1 to every edge changes no choice.
    weights = 1 + np.linalg.norm(points[a] - points[b], axis=1)
    tree = csgraph.minimum_spanning_tree(coo_array((weights, (a, b)), shape=(len(points),) * 2)).tocoo()
    return Tree(np.column_stack([tree.row, tree.col]), tree.data - 1)


def _possible_edges(points: Floats) -> Array:
    """Return the ends of edges among which the tree lies, as it does in any Delaunay triangulation."""
    from scipy.spatial import Delaunay

    if len(points) <= FEW:
        return np.array(np.triu_indices(len(points), 1), np.int32)
    # QJ joggles the points, so that those which coincide or lie in one line are triangulated too.
    starts, neighbours = Delaunay(points, qhull_options="QJ").vertex_neighbor_vertices
    return np.array([np.repeat(np.arange(len(points)), np.diff(starts)), neighbours], np.int32)
