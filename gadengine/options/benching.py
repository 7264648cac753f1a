"""What holds for every detector of a bench."""

from dataclasses import dataclass

from gadengine.options.declaration import check_options, option
from gadengine.options.running import LARGEST_SEED

PROTOCOLS = {"none": "No labels", "few": "Few labels", "full": "Full supervision"}


@dataclass(frozen=True)
class BenchOptions:
    protocol: str | None = option(
        None,
        "The labels that detectors see: none; few, 20 anomalous and 80 normal; or full, the "
        "graph's own split or else 40/20/40. Unset, it is full if a detector needs labels.",
        choices=tuple(PROTOCOLS),
    )
    seeds: int = option(
        3, "The models' seeds, from 0. They never move a split.", least=1, most=1000
    )
    splits: int = option(1, "The splits, each tried with every seed.", least=1, most=100)
    split_seed: int = option(0, "The first split's seed.", least=0, most=LARGEST_SEED)
    tune: int = option(
        0,
        "The settings to try for each detector, its own first. They are judged on validation.",
        least=0,
        label="Tuning budget",
        metavar="N",
    )
    time_limit: float | None = option(
        None, "Stop a fit after so many seconds.", kind=float, positive=True, metavar="SECONDS"
    )

    def __post_init__(self) -> None:
        check_options(self)
