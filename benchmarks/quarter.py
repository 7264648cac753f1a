"""A bank's quarter as a Parquet file a day, written a day at a time so that any size fits.

    python -m benchmarks.quarter --accounts 2000000 --rows 180000000 --out FOLDER

Most payments go to a regular payee, and the rest to anyone. truth.csv has the planted cycles.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

DAYS, DAY = 90, 86_400
REGULAR_SHARE, PAYMENTS_A_REGULAR = 0.85, 8
CYCLES, HOPS, LAPS = 100, 6, 3


def write_quarter(accounts: int, rows: int, folder: Path, seed: int = 0) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(seed)
    number = rng.permutation(accounts).astype(np.int32)
    ids = pc.binary_join_element_wise("AC", pa.array(10**7 + number).cast(pa.string()), "")

    def pairs(count: int) -> np.ndarray:
        """Payees are more uneven than payers: some are shops."""
        return np.array([accounts * rng.random(count) ** skew for skew in (1.5, 2.5)], np.int32)

    regulars = pairs(int(rows * REGULAR_SHARE / PAYMENTS_A_REGULAR))
    usual = rng.lognormal(4, 1.1, len(regulars[0]))
    members = rng.choice(np.arange(accounts // 2, accounts), (CYCLES, HOPS), replace=False)
    planted = _cycles(members, rng)
    for day in range(DAYS):
        chosen = rng.integers(regulars.shape[1], size=int(rows / DAYS * REGULAR_SHARE))
        source, target = np.hstack([regulars[:, chosen], pairs(rows // DAYS - len(chosen))])
        typical = np.r_[usual[chosen], rng.lognormal(4, 1.1, len(source) - len(chosen))]
        amount = (typical * rng.lognormal(0, 0.4, len(source))).round(2) + 1
        second = day * DAY + rng.integers(DAY, size=len(source))
        table = pd.DataFrame({"from": source, "to": target, "amount": amount, "second": second})
        table = pd.concat([table, planted[planted["second"] // DAY == day]]).sort_values("second")
        columns = {end: ids.take(table[end].to_numpy()) for end in ("from", "to")}
        columns["amount"] = table["amount"].to_numpy()
        columns["time"] = np.datetime64("2025-01-01", "s") + table["second"].to_numpy()
        pyarrow.parquet.write_table(pa.table(columns), folder / f"day-{day:02}.parquet")
    truth = {"node": ids.take(members.ravel()), "ring": np.arange(1, CYCLES + 1).repeat(HOPS)}
    pa.table(truth).to_pandas().to_csv(folder / "truth.csv", index=False)


def _cycles(members: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """Each goes round a few times, in hours, less a fee at each hop."""
    laps = members.repeat(LAPS, axis=0)
    began = rng.integers((DAYS - 2) * DAY, size=(len(laps), 1))
    columns = {
        "from": laps,
        "to": np.roll(laps, -1, axis=1),
        "amount": (rng.lognormal(8.5, 0.5, (len(laps), 1)) * 0.98 ** np.arange(HOPS)).round(2),
        "second": began + rng.integers(600, 4 * 3600, laps.shape).cumsum(axis=1),
    }
    return pd.DataFrame({name: values.ravel() for name, values in columns.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description="Write a seeded quarter of payments.")
    parser.add_argument("--accounts", type=int, default=2_000_000)
    parser.add_argument("--rows", type=int, default=180_000_000)
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    write_quarter(options.accounts, options.rows, options.out)


if __name__ == "__main__":
    main()
