"""Servos on a serial port: what all such buses share, and a file for each make."""
