"""Replays measured runs on simulated clusters."""
