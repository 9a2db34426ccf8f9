"""Explaining one update: every matrix has a name, and every number has its arithmetic.

Start with worked_update.py, which defines a Quantity, meaning one kind of matrix. The quantities
are in forward_pass.py, backward_pass.py, gradients.py and weight_update.py. equations.py arranges
them as equations, and notation.py names them as different books do.

Throughout, k is a layer, p is an example, i is a sending unit and j is a receiving unit.
"""
