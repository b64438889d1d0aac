"""The built-in GAs. Each is loaded only when used, so that this registry imports quickly."""

from typing import NamedTuple


class GaEntry(NamedTuple):
    title: str
    location: str


GAS = {
    "sga": GaEntry("sGA", "popsizer.gas.sga"),
    "ltga": GaEntry("LTGA", "popsizer.gas.ltga"),
    "dsmga2": GaEntry("DSMGA-II", "popsizer.gas.dsmga2"),
}
