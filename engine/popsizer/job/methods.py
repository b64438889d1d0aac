"""The sizing methods. Each is loaded only when used, so that this registry imports quickly."""

from typing import NamedTuple


class MethodEntry(NamedTuple):
    title: str
    location: str
    needs_max_size: bool = True
    proves: bool = False  # it runs until the guaranteed interval is narrow enough


DEFAULT_METHOD = "certified"
METHODS = {
    "certified": MethodEntry(
        "Certified",
        "popsizer.methods.certified.method:Certified",
        needs_max_size=False,
        proves=True,
    ),
    "garl": MethodEntry("GARL", "popsizer.methods.garl:Garl"),
    "pb": MethodEntry("Precise Bisection", "popsizer.methods.precise_bisection:PreciseBisection"),
    "bisection": MethodEntry("Mean of Bisection", "popsizer.methods.mean_bisection:MeanBisection"),
}
