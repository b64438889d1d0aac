"""The GA of python-3.11-object.popsizer, which release 0.2.0 saved with a scale of 50."""

import random
from dataclasses import dataclass
from enum import Enum


class Crossover(Enum):
    UNIFORM = 1


@dataclass(frozen=True)
class Settings:
    scale: int
    crossover: Crossover = Crossover.UNIFORM


class Ga:
    def __init__(self, scale):
        self.settings, self.rng = Settings(scale), random.Random()

    def __call__(self, size, seed):
        return self.rng.random() < size / self.settings.scale, self.rng.randrange(10**6)
