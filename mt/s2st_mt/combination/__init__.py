"""Combining several systems' outputs into one (Matusov, Ueffing and Ney 2006)."""
