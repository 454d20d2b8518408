"""Fit the presets' numbers on the tuning files.

python -m benchmarks.calibration DATA
"""
