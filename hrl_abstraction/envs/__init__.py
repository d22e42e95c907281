"""Gymnasium environments, and guidance: value maps turned into reward."""
