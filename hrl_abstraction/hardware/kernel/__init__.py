"""The guard's arithmetic between a state and its command, compiled.

After a period's sleep the processor's caches are cold, and each NumPy call costs ten times its
usual microsecond.
"""
