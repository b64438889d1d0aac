"""What decides a session's next size: a sizer, or a fixed schedule of measurement runs."""

from dataclasses import dataclass, replace
from typing import Protocol, Self


class Plan(Protocol):
    def ask(self) -> int | None: ...

    def forecast(self, size: int) -> float | None: ...

    def tell(self, size: int, success: bool, forecast: float | None = None) -> bool: ...

    def copy(self) -> Self: ...


@dataclass
class Schedule:
    """Takes the sizes in turn, each for its number of runs, whatever the outcomes."""

    entries: tuple[tuple[int, int], ...]
    done: int = 0

    def ask(self) -> int | None:
        passed = 0
        for size, runs in self.entries:
            passed += runs
            if self.done < passed:
                return size
        return None

    def forecast(self, size: int) -> None:
        return None

    def tell(self, size: int, success: bool, forecast: float | None = None) -> bool:
        self.done += 1
        return False

    def copy(self) -> Self:
        return replace(self)
