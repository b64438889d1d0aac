"""Mistakes that strict mypy must find. It fails on any ignore here that is not needed."""

import popsizer


def mistakes() -> None:
    result = popsizer.size(curve="logistic:3,30", tarrget=0.9)  # type: ignore[call-arg]
    print(result.status == "fuond")  # type: ignore[comparison-overlap]
    popsizer.size(curve="logistic:3,30", target="high")  # type: ignore[arg-type]
    popsizer.size(curve="logistic:3,30", method="grl")  # type: ignore[arg-type]
    popsizer.size(curve="logistic:3,30", budget=300)  # type: ignore[arg-type]
    popsizer.run(curve="logistic:3,30", size=30, tolerance=5)  # type: ignore[call-arg]
    popsizer.resume("mine", lenght=50)  # type: ignore[call-arg]
    popsizer.compare("study.toml", untill="verdict")  # type: ignore[call-arg]
    popsizer.Sizer(tarrget=0.9)  # type: ignore[call-arg]
