"""The inner loops of growing and pruning, written once as plain Python over arrays.

`engine` runs them as they are on small tables, and compiles them with Numba for large ones. So they index a
matrix one axis at a time, and an array of records by field first.
"""
