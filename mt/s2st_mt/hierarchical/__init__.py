"""Hierarchical translation (Chiang 2007): rules with gaps, and a chart decoder."""
