"""Studies: several GAs on several problems, sized, measured, compared and reported."""

from popsizer.study.api import compare, sweep

__all__ = ["compare", "sweep"]
