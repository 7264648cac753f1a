"""The words that people use for columns and for label values."""

import re
import unicodedata


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


SOURCE = _set(
    "source src from sender payer origin orig originator debtor rater voter follower caller "
    "reviewer buyer citing"
)
TARGET = _set(
    "target tgt dst dest destination to receiver recipient payee beneficiary bene benef creditor "
    "counterparty counter ratee followee callee seller cited"
)
ACTOR = _set("node vertex account acct acc user customer client member entity address wallet card")
ITEM = _set("item product merchant movie page business shop device")
IDENTIFIER = _set("id ids key uuid guid iban number num no nr index idx")
CODE = _set("id uuid guid iban code zip postcode phone mcc")
NAME = _set("name label title screenname username")
AMOUNT = _set(
    "amount amt value weight gross sum total price volume paid usd eur gbp betrag montant"
)
RATING = _set("rating stars trust sign vote sentiment")
TIME = _set("time timestamp date datetime ts created step datum when day at epoch")
MOMENT = TIME | _set("opened joined registered signup born dob closed updated")
PROPERTY = _set(
    "type kind category code country city currency bank balance port status channel format "
    "description comment memo note text score count age tenure gender tier segment"
)
FRAUD = _set(
    "fraud isfraud fraudulent fraudster anomaly anomalous outlier sar laundering illicit "
    "malicious bad banned spam spammer scam phishing sybil mule abnormal"
)
LABEL = _set("label labels class y target gt truth outcome verdict")
DECISION = _set("status decision result disposition resolution")
SUSPICION = _set("suspicious suspect flagged flag blocked")
NODE = ACTOR | IDENTIFIER
SIDES = SOURCE | TARGET
BANK = _set("bank branch institution bic swift routing sort")
ROW = _set("transaction trans txn tx payment transfer event edge link row order")
ROW_ID = _set("id uuid guid hash txhash txid reference ref")
RELATION = _set("type kind relation relationship rel interaction etype format")
CURRENCY = _set("currency ccy cur asset symbol")
DEBIT = _set("debit debits dr out outflow withdrawal withdrawals")
CREDIT = _set("credit credits cr in inflow deposit deposits")
MEANS = _set("card payment method funding account")
CHARGES = _set(
    "fee fees tax vat shipping handling insurance commission balance limit price current"
)
FAILURES = _set("failed failure error declined rejected denied cancelled canceled reverted")
# In this order, so that an e-mail address is no street address.
IDENTIFIERS = {
    "e-mail address": _set("email mail"),
    "IP address": _set("ip ipaddress ipaddr"),
    "phone": _set("phone mobile telephone tel msisdn"),
    "device": _set("device imei fingerprint cookie mac"),
    "card": _set("card pan cc"),
    "address": _set("address addr street"),
}
HELD = frozenset().union(*IDENTIFIERS.values())
_USES = _set(
    "e billing shipping delivery mailing postal home work credit debit payment hash hashed "
    "last login signup registration primary contact remote token"
)
HELD_QUALIFIERS = NODE | SIDES | _USES
SPLIT = _set("split set subset fold partition")
ANOMALY_TYPE = _set("type kind pattern typology")
RING = _set("ring")
TRUTH = ANOMALY_TYPE | RING
TRUTH_QUALIFIERS = FRAUD | IDENTIFIER | _set("alert scheme attack planted label of")
COLUMN_WORDS = NODE | SIDES | ITEM | NAME | AMOUNT | RATING | TIME | PROPERTY | FRAUD | LABEL | HELD
COLUMN_WORDS |= _set("split start end is head tail subject object relation debit credit")

TRUE = _set("true yes y t wahr vrai ja oui")
FALSE = _set("false no n f falsch faux nein non")
ANOMALOUS_VALUES = TRUE | FRAUD | SUSPICION | {"1", "fake", "bot", "attack", "confirmed"}
NORMAL_VALUES = FALSE | _set(
    "0 normal benign legit legitimate licit good ok clean genuine honest safe inlier trusted "
    "dismissed cleared"
)
CLASSES = (FRAUD | NORMAL_VALUES) - FALSE - {"0"}
GAPS = _set("na n/a nan nat null none nil - -- ? #n/a <na> \\n") | {""}
# Those that programs write, in the case that they write them in. NA alone is also a name.
NULLS = _set("NULL null (null) \\N NaN nan None N/A n/a #N/A <NA> undefined -")
UNKNOWN_VALUES = GAPS | _set("unknown unlabeled unlabelled pending")


def words(name: str) -> list[str]:
    """The words of a column name: "sourceNodeID" gives source, node, id."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[^\W\d_][a-z]*|\d+", name)]


def mentions(name: str, vocabulary: frozenset[str]) -> bool:
    """Whether a name has a word of the vocabulary, alone or with "id" run on as in "nodeid"."""
    return any(
        word in vocabulary or word.removesuffix("id").removesuffix("node") in vocabulary
        for word in words(name)
    )


def names_only(name: str, vocabulary: frozenset[str], qualifiers: frozenset[str]) -> bool:
    """Whether a name has a word of the vocabulary, and besides that only qualifiers."""
    parts = set(words(name))
    return bool(parts & vocabulary) and parts <= vocabulary | qualifiers


def keyword(value: str) -> str:
    """One spelling for a typed value: "Fraud." is "fraud", and "+1.0" is "1"."""
    value = unicodedata.normalize("NFKC", value).strip().casefold().rstrip(".")
    number = re.fullmatch(r"\+?(-?\d+)([.,]0+)?(e[-+]?0+)?", value)
    return number[1] if number else value
