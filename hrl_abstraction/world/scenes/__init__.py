"""Seeded shelves, tables, bins and cages for any arm."""
