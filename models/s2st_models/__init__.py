"""What the stages share: lattices, n-gram models, bundles and errors.

Every s2st package imports this one first, which disables the dependencies' telemetry.
"""

from s2st_models.telemetry import disable_telemetry

disable_telemetry()
