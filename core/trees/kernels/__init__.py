"""The inner loops of tree growth, written once as plain Python over arrays.

`engine` runs them as they are on small tables, and compiles them with Numba for large ones. So they allocate
nothing, and index a matrix one axis at a time.
"""
