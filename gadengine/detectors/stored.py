"""What a detector learned, as JSON and arrays in one .npz. Only the types named here are made."""

import io
import json
import zipfile
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from gadengine.detectors.contract import Detector
from gadengine.errors import InputError

_RECORDS = {
    f"gadengine.{module}:{name}"
    for module, names in {
        "features.encoding": ["Components", "Compressed", "Flag", "TableEncoder"],
        "features.counts": ["CountEncoder", "TopicEncoder"],
        "detectors.trees.ensemble": ["Ensemble"],
        "detectors.trees.models": ["NodeModel", "RowModel"],
    }.items()
    for name in names
}


def pack(detector: Detector) -> bytes:
    arrays: dict[str, Any] = {}
    learned = {name: value for name, value in vars(detector).items() if name.endswith("_")}
    outline = json.dumps(_outline(learned, arrays))
    np.savez_compressed(
        file := io.BytesIO(), outline=np.frombuffer(outline.encode(), np.uint8), **arrays
    )
    return file.getvalue()


def unpack(content: bytes, detector: Detector) -> Detector:
    """Fills a detector that has the same settings."""
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            learned = _made(json.loads(arrays["outline"].tobytes()), arrays)
    except (KeyError, TypeError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"The stored model of {detector.name} is damaged ({error}).") from error
    vars(detector).update({name: value for name, value in learned.items() if name.endswith("_")})
    return detector


def _outline(value: Any, arrays: dict[str, Any]) -> Any:
    def kept(kind: str, array: Any) -> dict[str, str]:
        arrays[key := f"a{len(arrays)}"] = array
        return {kind: key}

    record = f"{type(value).__module__}:{type(value).__name__}"
    if record in _RECORDS:
        fields = value._asdict() if hasattr(value, "_asdict") else vars(value)
        return {"record": [record, _outline(fields, arrays)]}
    match value:
        case np.ndarray():
            return kept("array", value)
        case np.generic():
            return value.item()
        case list() | tuple():
            return [_outline(item, arrays) for item in value]
        case dict():
            return {"dict": {key: _outline(item, arrays) for key, item in value.items()}}
        case pd.Index():
            return {"index": value.tolist()}
        case pd.DataFrame():
            return {"table": value.to_dict("list")}
        case np.random.Generator():
            return {"random": value.bit_generator.state}
        case None | bool() | int() | float() | str():
            return value
    if hasattr(value, "save_raw"):
        return kept("booster", np.frombuffer(value.save_raw(), np.uint8))
    return kept("tensor", value.cpu().numpy()) if hasattr(value, "cpu") else str(value)


def _made(outline: Any, arrays: Any) -> Any:
    match outline:
        case list():
            return [_made(item, arrays) for item in outline]
        case {"record": [name, fields]} if name in _RECORDS:
            if issubclass(kind := resolve_name(name), tuple):
                return kind(**_made(fields, arrays))
            vars(record := kind()).update(_made(fields, arrays))
            return record
        case {"array": key}:
            return arrays[key]
        case {"dict": items}:
            return {key: _made(item, arrays) for key, item in items.items()}
        case {"index": values}:
            return pd.Index(values)
        case {"table": columns}:
            return pd.DataFrame(columns)
        case {"random": state}:
            (generator := np.random.default_rng()).bit_generator.state = state
            return generator
        case {"booster": key}:
            return resolve_name("xgboost:Booster")(model_file=bytearray(arrays[key]))
        case {"tensor": key}:
            return resolve_name("torch:from_numpy")(arrays[key])
        case dict():
            raise ValueError(f"unknown part {list(outline)}")
    return outline
