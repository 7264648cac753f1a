"""A synthetic payment network with known fraud: the dashboard's sample.

Fraudsters are ordinary accounts that also take part in a scheme, and each scheme has an innocent
twin: clubs and households are dense, employers fan out, shops fan in and sweep their takings on,
tenants pay just under a round sum, and a wallet passes on all that it is given.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike

from gadengine.errors import InputError
from gadengine.experiments.laundering import scheme_rows

FILE_NAMES = ("synthetic_payments.csv", "synthetic_accounts.csv", "synthetic_labels.csv")
START = pd.Timestamp("2025-01-01")
DAYS = 90
FEWEST_ACCOUNTS = 500
REGIONS = {
    "capital": 0.3,
    "coast": 0.2,
    "lakes": 0.15,
    "plains": 0.15,
    "hills": 0.12,
    "isles": 0.08,
}
SEGMENTS = pd.DataFrame(
    [
        ("student", 0.17, 800, 600, 38, 630, 2, 0.9),
        ("family", 0.29, 3_400, 4_500, 17, 690, 7, 0.65),
        ("professional", 0.27, 5_200, 12_000, 24, 740, 6, 0.75),
        ("retired", 0.17, 1_900, 22_000, 5, 770, 15, 0.2),
        ("shop", 0.075, 14_000, 18_000, 30, 700, 6, 0.35),
        ("online merchant", 0.007, 90_000, 120_000, 55, 730, 5, 0.1),
        ("employer", 0.018, 160_000, 260_000, 45, 760, 12, 0.05),
    ],
    columns=["segment", "share", "income", "balance", "logins", "credit", "years", "on_app"],
).set_index("segment")
PERSONAL = ["student", "family", "professional", "retired"]
SCHEMES = (
    ("clique", 9),
    ("loose ring", 15),
    ("block", 18),
    ("fan-in", 13),
    ("fan-out", 13),
    ("cycle", 5),
    ("clique", 12),
    ("cycle", 4),
    ("loose ring", 19),
    ("cycle", 6),
    ("cycle", 5),
)
"""Kinds and sizes, taken in turn until the schemes hold their share of the accounts."""
LAUNDERING = {
    "scatter-gather": 8,
    "chain": 7,
    "stack": 9,
    "gather-scatter": 10,
    "bipartite": 8,
    "structuring": 4,
}
"""One of each for every 2,500 accounts."""
SCHEME_SHARE, ODD_SHARE = 0.047, 0.012

_COLOURS = "amber azure beige blue bronze coral gold green grey lilac lime mint navy ochre red teal"
_ANIMALS = "bison crane eel elk finch gecko hare heron ibis koala lynx moth newt otter owl seal yak"
_TREES = "acorn birch cedar elm fern fir larch maple oak palm pine spruce teak yew"
_TRADES = {
    "shop": "bakery books cafe cycles deli diner florist garage grocer salon",
    "online merchant": "games market media power travel",
    "employer": "clinic foundry freight labs mill works",
}


def payment_network(
    seed: int = 0, accounts: int = 2500
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Transactions in order of time, then accounts and labels in order of name."""
    if accounts < FEWEST_ACCOUNTS:
        raise InputError(f"The network needs {FEWEST_ACCOUNTS} accounts or more, not {accounts}.")
    rng = np.random.default_rng(seed)
    world = _population(accounts, rng)
    labels = _cast_fraud(world, rng)
    payments = pd.concat([*_everyday_payments(world, rng), *_fraud_payments(world, labels, rng)])
    profiles = _profiles(world, labels, rng)
    names = _names(world["segment"], rng)
    payments = pd.concat([payments, *_look_alikes(world, rng), *_laundering(world, labels, rng)])
    payments = payments[payments["sender"] != payments["receiver"]]
    honest = world.index[world["segment"].isin(PERSONAL) & (labels["is_fraud"] == 0)]
    odd = rng.choice(honest, labels["anomaly_type"].isin(LAUNDERING).sum() // 4, replace=False)
    labels.loc[odd] = 1, "odd attributes", 0  # one for every four members, as in the other schemes
    _make_odd(profiles, odd, rng)

    transactions = pd.DataFrame(
        {
            "sender": names[payments["sender"]],
            "receiver": names[payments["receiver"]],
            "amount": payments["amount"].to_numpy().clip(1).round(2),
            "time": START + pd.to_timedelta(_minutes(payments["day"].to_numpy()), "min"),
        }
    )
    for table in profiles, labels:
        table.insert(0, "account", names)
    return (
        transactions.sort_values("time", kind="stable", ignore_index=True),
        profiles.sort_values("account", ignore_index=True),
        labels.sort_values("account", ignore_index=True),
    )


def write_payment_network(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    date_formats = "%Y-%m-%d %H:%M", "%Y-%m-%d", None
    for name, table, dates in zip(FILE_NAMES, payment_network(), date_formats, strict=True):
        table.to_csv(folder / name, index=False, date_format=dates, lineterminator="\n")


def _population(size: int, rng: Generator) -> pd.DataFrame:
    """The hidden traits that both payments and attributes follow. Circle 0 is no circle."""
    segment = SEGMENTS.index.repeat(np.ceil(SEGMENTS["share"] * size).astype(int))[-size:]
    world = pd.DataFrame(
        {
            "segment": segment,
            "region": rng.choice(list(REGIONS), size, p=list(REGIONS.values())),
            "wealth": rng.normal(size=size),
            "activity": rng.lognormal(0, np.where(segment.isin(PERSONAL), 0.7, 1.0)),
            "circle": 0,
        }
    )
    clubs, households = rng.integers(8, 15, size // 300), rng.integers(3, 6, size // 22)
    for number, members in enumerate([*clubs, *households], start=1):
        free = world[world["segment"].isin(PERSONAL) & (world["circle"] == 0)]
        founder = free.loc[rng.choice(free.index)]
        alike = free[(free["segment"] == founder.segment) & (free["region"] == founder.region)]
        nearest = (alike["wealth"] - founder.wealth).abs().nsmallest(members).index
        world.loc[nearest, "circle"] = number
    return world


def _payments(
    sender: ArrayLike, receiver: ArrayLike, amount: ArrayLike, day: ArrayLike
) -> pd.DataFrame:
    return pd.DataFrame({"sender": sender, "receiver": receiver, "amount": amount, "day": day})


def _scattered(
    sender: np.ndarray, receiver: np.ndarray, typical: float | np.ndarray, rng: Generator
) -> pd.DataFrame:
    """Payments at any time, of amounts spread widely about a typical one and often whole."""
    amount = typical * rng.lognormal(0, 0.8, len(sender))
    amount = np.where(rng.random(len(sender)) < 0.35, amount.round(), amount)
    return _payments(sender, receiver, amount, rng.uniform(0, DAYS, len(sender)))


def _minutes(days: np.ndarray) -> np.ndarray:
    """Bend each day so that most of it falls in waking hours, keeping the order of events."""
    whole, part = np.divmod(days, 1)
    hour = np.interp(part, [0, 0.03, 0.15, 0.85, 0.97, 1], [0, 6, 9, 19, 22, 24])
    return ((whole * 24 + hour) * 60).astype(int)


def _among(world: pd.DataFrame, *segments: str) -> pd.DataFrame:
    return world[world["segment"].isin(segments)]


def _by_activity(pool: pd.DataFrame, count: int, rng: Generator) -> np.ndarray:
    return rng.choice(pool.index, count, p=pool["activity"] / pool["activity"].sum())


def _partners(
    world: pd.DataFrame, accounts: np.ndarray, pool: pd.DataFrame, rng: Generator
) -> np.ndarray:
    """For each account an active one from the pool, mostly of its own region and segment."""
    partners = np.empty_like(accounts)
    peers = world.loc[accounts].groupby(["region", "segment"]).indices
    for (region, segment), places in sorted(peers.items()):
        liking = np.where(pool["region"] == region, 60, 1)
        liking *= np.where(pool["segment"] == segment, 12, 1)
        liked = pool.assign(activity=pool["activity"] * liking)
        partners[places] = _by_activity(liked, len(places), rng)
    return partners


def _repeated(pairs: np.ndarray, mean: float, rng: Generator) -> np.ndarray:
    return pairs.repeat(rng.geometric(1 / mean, pairs.shape[1]), axis=1)


def _pairs_within(members: np.ndarray, density: float, rng: Generator) -> np.ndarray:
    pairs = np.array(np.triu_indices(len(members), 1))
    kept = rng.permutation(pairs.shape[1])[: round(density * pairs.shape[1])]
    return members[rng.permuted(pairs[:, kept], axis=0)]


def _everyday_payments(world: pd.DataFrame, rng: Generator) -> Iterator[pd.DataFrame]:
    people, shops = _among(world, *PERSONAL), _among(world, "shop")
    merchants, employers = _among(world, "online merchant"), _among(world, "employer")
    price = rng.lognormal(0, 0.5, len(world))

    customers = np.concatenate([people.index, _by_activity(people, len(people) * 9 // 10, rng)])
    friends = _by_activity(people, len(people), rng)
    online = _by_activity(people, len(people) * 8 // 10, rng)
    buyers = world.index.difference(people.index).to_numpy().repeat(2)
    landlords = _by_activity(people, len(people) // 10, rng)
    for sender, receiver, typical, times in (
        (customers, _partners(world, customers, shops, rng), 24, 1.9),
        (online, _by_activity(merchants, len(online), rng), 45, 1.4),
        (friends, _partners(world, friends, people, rng), 50, 1.3),
        (_partners(world, landlords, people, rng), landlords, 700, 1.8),
        (buyers, _partners(world, buyers, pd.concat([shops, employers]), rng), 900, 1.6),
    ):
        sender, receiver = _repeated(np.stack([sender, receiver]), times, rng)
        yield _scattered(sender, receiver, typical * price[receiver], rng)

    earners = _among(world, "family", "professional").index.to_numpy()
    staff = earners[rng.random(len(earners)) < 0.75]
    employer = _partners(world, staff, employers, rng)
    salary, payday = _income(world)[staff] * 0.75, rng.integers(22, 28, len(world))[employer]
    for month in range(DAYS // 30):
        yield _payments(employer, staff, salary, 30 * month + payday + 0.1)

    for _, circle in world[world["circle"] > 0].groupby("circle"):
        density = 1.0 if len(circle) <= 5 else rng.uniform(0.6, 0.9)
        sender, receiver = _repeated(_pairs_within(circle.index.to_numpy(), density, rng), 1.6, rng)
        yield _scattered(sender, receiver, rng.lognormal(4, 0.6), rng)


def _look_alikes(world: pd.DataFrame, rng: Generator) -> Iterator[pd.DataFrame]:
    """Rent that an agent passes on, a shop's weekly takings, and an exchange's hot wallet."""
    people, shops = _among(world, *PERSONAL).index, _among(world, "shop").index
    agents = rng.choice(shops, len(world) // 500, replace=False)
    tenants, owners = rng.choice(people, (2, 6 * len(agents)), replace=False)
    rent, due = (
        rng.choice([475, 680, 950, 990, 1_450], len(tenants)),
        rng.uniform(0, 3, len(tenants)),
    )
    for month in range(DAYS // 30):
        yield _payments(tenants, agents.repeat(6), rent, 30 * month + due)
        yield _payments(agents.repeat(6), owners, 0.92 * rent, 30 * month + due + 2)

    sweeping = rng.choice(shops, len(shops) // 8, replace=False)
    keepers, takings = rng.choice(people, len(sweeping)), rng.lognormal(6, 0.5, len(sweeping))
    for week in range(DAYS // 7):
        yield _payments(
            sweeping, keepers, takings * rng.lognormal(0, 0.3, len(takings)), 7 * week + 4.8
        )

    wallet, trades = _among(world, "online merchant").index[0], len(world) // 12
    amount, day = rng.lognormal(6, 1, trades), rng.uniform(0, DAYS - 1, trades)
    yield _payments(rng.choice(people, trades), wallet, amount, day)
    yield _payments(
        wallet, rng.choice(people, trades), 0.99 * amount, day + rng.uniform(0, 0.3, trades)
    )


def _laundering(
    world: pd.DataFrame, labels: pd.DataFrame, rng: Generator
) -> Iterator[pd.DataFrame]:
    """Its accounts are added to the labels."""
    for kind, size in [*LAUNDERING.items()] * (len(world) // 2500):
        free = world["segment"].isin(PERSONAL) & (labels["is_fraud"] == 0)
        members = rng.choice(world.index[free], size, replace=False)
        labels.loc[members] = 1, kind, labels["ring"].max() + 1
        rows = scheme_rows(kind, members, rng.uniform(1_000, 4_500), rng)
        day = rng.uniform(5, DAYS - 15) + rows["time"] * rng.uniform(1, 8)
        yield _payments(rows["source"], rows["target"], rows["amount"], day)


def _cast_fraud(world: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """Recruit across regions and segments. A block is customers and the small shops they pay."""
    people = iter(rng.permutation(_among(world, *PERSONAL).query("circle == 0").index))
    shops = iter(rng.permutation(_among(world, "shop").query("activity < 1.5").index))
    labels = pd.DataFrame({"is_fraud": 0, "anomaly_type": "", "ring": 0}, index=world.index)
    for ring, (kind, size) in enumerate(cycle(SCHEMES), start=1):
        enough = labels["is_fraud"].sum() >= SCHEME_SHARE * len(world)
        if enough and (labels["anomaly_type"] == kind).any():
            break
        fronts = size * 2 // 5 if kind == "block" else 0
        members = [next(shops if place < fronts else people) for place in range(size)]
        labels.loc[members] = 1, kind, ring
    odd = [next(people) for _ in range(round(ODD_SHARE * len(world)))]
    labels.loc[odd] = 1, "odd attributes", 0
    return labels


def _fraud_payments(
    world: pd.DataFrame, labels: pd.DataFrame, rng: Generator
) -> Iterator[pd.DataFrame]:
    for (_, kind), scheme in labels[labels["ring"] > 0].groupby(["ring", "anomaly_type"]):
        members = rng.permutation(scheme.index)
        if kind == "block":
            yield from _block(world, members, rng)
        elif kind == "cycle":
            yield from _cycle(members, rng)
        elif kind in ("fan-in", "fan-out"):
            yield _fan(members, kind == "fan-in", rng)
        else:
            density = 1.0 if kind == "clique" else rng.uniform(0.5, 0.65)
            sender, receiver = _repeated(_pairs_within(members, density, rng), 1.2, rng)
            yield _scattered(sender, receiver, rng.lognormal(4.8, 0.4), rng)


def _block(world: pd.DataFrame, members: np.ndarray, rng: Generator) -> Iterator[pd.DataFrame]:
    """Sham purchases from a few shops, hidden among real ones from popular sellers."""
    is_shop = world.loc[members, "segment"].to_numpy() == "shop"
    pairs = np.reshape(np.meshgrid(members[~is_shop], members[is_shop]), (2, -1))
    sender, receiver = pairs[:, rng.random(pairs.shape[1]) < 0.9]
    yield _scattered(sender, receiver, 70, rng)
    sender = members[~is_shop].repeat(3)
    sellers = _among(world, "shop", "online merchant").nlargest(25, "activity")
    yield _scattered(sender, _by_activity(sellers, len(sender), rng), 30, rng)


def _cycle(members: np.ndarray, rng: Generator) -> Iterator[pd.DataFrame]:
    """A sum goes round twice, and each hop passes it on within two days less a small cut."""
    for lap in range(2):
        amount = rng.uniform(900, 4000) * rng.uniform(0.97, 0.995, len(members)).cumprod()
        start = lap * DAYS / 2 + rng.uniform(0, 30)
        day = start + rng.uniform(0.1, 1.5, len(members)).cumsum()
        yield _payments(members, np.roll(members, -1), amount, day)


def _fan(members: np.ndarray, inward: bool, rng: Generator) -> pd.DataFrame:
    """A burst of sums just under a round limit, between one account and its mules."""
    hub, mules = members[0], members[1:]
    amount = rng.uniform(820, 995, len(mules))
    day = rng.uniform(5, DAYS - 10) + rng.uniform(0, 3, len(mules))
    return _payments(mules, hub, amount, day) if inward else _payments(hub, mules, amount, day)


def _income(world: pd.DataFrame) -> np.ndarray:
    typical = SEGMENTS.loc[world["segment"], "income"].to_numpy()
    return typical * np.exp(0.3 * world["wealth"].to_numpy())


def _profiles(world: pd.DataFrame, labels: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    size, wealth = len(world), world["wealth"].to_numpy()
    typical = SEGMENTS.loc[world["segment"]].reset_index()
    # Some accounts were opened for their scheme: a hint, and far from a giveaway.
    fresh = rng.random(size) < np.where(labels["ring"] > 0, 0.3, 0.04)
    age = np.where(fresh, rng.uniform(0, 0.6, size), typical["years"] * rng.gamma(8, 1 / 8, size))
    on_app = rng.random(size) < typical["on_app"]
    profiles = pd.DataFrame(
        {
            "segment": world["segment"],
            "region": world["region"],
            "channel": np.where(on_app, "app", rng.choice(["web", "web", "branch"], size)),
            "monthly_income": _income(world).round(-1),
            "balance": (typical["balance"] * rng.lognormal(0.5 * wealth, 0.4)).round(2),
            "credit_score": rng.normal(typical["credit"] + 22 * wealth, 18).clip(300, 850).round(),
            "monthly_logins": rng.poisson(typical["logins"] * world["activity"] ** 0.25),
            "verified": rng.random(size) < np.where(fresh, 0.6, 0.95),
            "opened": START - pd.to_timedelta((365 * age).astype(int) + 1, "D"),
        }
    )
    _make_odd(profiles, np.flatnonzero(labels["anomaly_type"] == "odd attributes"), rng)
    for column in "monthly_income", "credit_score":
        profiles[column] = profiles[column].astype("Int64").mask(rng.random(size) < 0.02)
    profiles["channel"] = profiles["channel"].mask(rng.random(size) < 0.01)
    return profiles


def _make_odd(profiles: pd.DataFrame, accounts: np.ndarray, rng: Generator) -> None:
    """Stitch identities together from strangers: each value is real, and the whole fits no one."""
    genuine = profiles.copy()
    for account in accounts:
        own = genuine.loc[account]
        strangers = genuine[
            (genuine["segment"] != own.segment) & (genuine["region"] != own.region)
        ].groupby("segment")
        for column in "region", "monthly_income", "balance", "credit_score", "monthly_logins":
            segment = rng.choice(sorted(strangers.groups))
            donor = rng.choice(strangers.groups[segment])
            profiles.loc[account, column] = genuine.loc[donor, column]


def _names(segments: pd.Series, rng: Generator) -> np.ndarray:
    """Two words and a number, drawn without regard to the labels."""
    names = np.empty(len(segments), object)
    trades = segments.mask(segments.isin(PERSONAL), "")
    for trade, accounts in sorted(trades.groupby(trades).indices.items()):
        first, second = (_TREES, _TRADES[trade]) if trade else (_COLOURS, _ANIMALS)
        stems = [f"{one}-{other}" for one in first.split() for other in second.split()]
        numbers = max(30, 2 * len(accounts) // len(stems))
        drawn = rng.choice(len(stems) * numbers, len(accounts), replace=False)
        names[accounts] = [f"{stems[code // numbers]}-{code % numbers + 1}" for code in drawn]
    return names


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write the synthetic payment network as CSV.")
    parser.add_argument("folder", type=Path)
    write_payment_network(parser.parse_args().folder)
