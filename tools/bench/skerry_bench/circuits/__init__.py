"""Circuits from generated truth tables."""
