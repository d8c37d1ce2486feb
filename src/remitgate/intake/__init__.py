"""Quarantine and customs: untrusted files in, typed claims out."""
