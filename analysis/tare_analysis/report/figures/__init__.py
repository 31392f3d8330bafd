"""Figures as lists of shapes, which become SVG and PDF."""
