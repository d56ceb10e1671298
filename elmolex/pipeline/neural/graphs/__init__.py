"""Running a network's graphs with ONNX Runtime, on a CPU and without torch."""

import os

# Its official builds report to their maker, unless this is set before they start.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
