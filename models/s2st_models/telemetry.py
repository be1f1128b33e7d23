"""Disables the telemetry of dependencies, in this process and in its child processes."""

import os
import sys

# Each library reads its variable once, when it is imported.
TELEMETRY_OPT_OUT_VARIABLES = (
    "ORT_DISABLE_TELEMETRY",  # onnxruntime: a device ID, an event database and its uploader
    "HF_HUB_DISABLE_TELEMETRY",  # huggingface_hub: usage events and details of the environment
)


def disable_telemetry() -> None:
    """Set each of `TELEMETRY_OPT_OUT_VARIABLES` to 1, overriding any inherited value.

    If the host program has already imported onnxruntime, its variable has no effect, so further
    events are suppressed through onnxruntime's API.
    """
    os.environ.update(dict.fromkeys(TELEMETRY_OPT_OUT_VARIABLES, "1"))
    if disable_events := getattr(sys.modules.get("onnxruntime"), "disable_telemetry_events", None):
        disable_events()
