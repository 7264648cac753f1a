"""What holds for a whole run, whichever detectors are in it."""

from dataclasses import dataclass

from gadengine.options.declaration import check_options, option

DEFAULT_ALPHA = 0.8
LARGEST_SEED = 2**31 - 1


@dataclass(frozen=True)
class RunOptions:
    alpha: float = option(
        DEFAULT_ALPHA, "0 favours groups and 1 odd nodes. Nothing is retrained.", least=0, most=1
    )
    seed: int = option(0, "Seeds every random choice.", least=0, most=LARGEST_SEED)
    device: str = option(
        "auto",
        "Where features, models and trees are computed; auto takes a CUDA card if one works.",
        choices=("auto", "cpu", "cuda"),
    )

    def __post_init__(self) -> None:
        check_options(self)
