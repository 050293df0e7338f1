"""Beam search of CTC posteriors through a graph, and the lattices that it makes."""
