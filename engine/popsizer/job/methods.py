"""The sizing methods. Each is loaded only when used, so that this registry imports quickly."""

from typing import NamedTuple


class MethodEntry(NamedTuple):
    title: str
    location: str
    needs_max_size: bool = True


METHODS = {
    "certified": MethodEntry("Certified", "popsizer.methods.certified.method:Certified", False),
    "garl": MethodEntry("GARL", "popsizer.methods.garl:Garl"),
    "pb": MethodEntry("Precise Bisection", "popsizer.methods.precise_bisection:PreciseBisection"),
    "bisection": MethodEntry("Mean of Bisection", "popsizer.methods.mean_bisection:MeanBisection"),
}
