"""Attacks the live kernel on a twin of the company, and finds and proves the repair."""
