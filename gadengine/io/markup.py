"""GraphML and GEXF, in any version. networkx drops nested nodes, defaults and times."""

from xml.etree.ElementTree import Element, fromstring

from gadengine.errors import InputError
from gadengine.io.files import File, reading
from gadengine.io.networks import from_records
from gadengine.io.table import Dataset

_STRUCTURE = {"graph", "nodes", "node", "edges", "edge"}
_VALUES = {"data", "default", "attributes", "attribute", "attvalues", "attvalue"}


def read_xml(file: File) -> Dataset:
    content = file.path.read_bytes()
    if b"<!ENTITY" in content.replace(b"\0", b""):
        raise InputError(
            f"{file.name} defines XML entities, which can expand without limit. "
            "Export it again without a DOCTYPE."
        )
    with reading(file.name, "GraphML or GEXF"):
        root = fromstring(content)
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        graph, *others = root.findall("graph")
    usual = graph.get("edgedefault", graph.get("defaultedgetype")) == "directed"
    ways = {e.attrib.pop("type", e.attrib.pop("directed", None)) for e in graph.iter("edge")}
    directed = any(usual if way is None else way in ("directed", "true") for way in ways)
    left = {element.tag for element in graph.iter()} - _STRUCTURE - _VALUES
    left |= {f"the further graph {other.get('id', '')}" for other in others}
    if directed and ways & {"undirected", "false"}:
        left.add("which edges are undirected")
    edges, nodes = (_records(root, graph, kind) for kind in ("edge", "node"))
    return from_records(file.name, edges, nodes, directed, left)


def _records(root: Element, graph: Element, kind: str) -> list[dict[str, str | None]]:
    keys = [key for key in root.iter("key") if key.get("for", "all") in (kind, "all")]
    keys += graph.findall(f"attributes[@class='{kind}']/attribute")
    titles = {key.get("id"): key.get("attr.name", key.get("title")) for key in keys}
    defaults = {key.get("id"): key.findtext("default") for key in keys}
    records = []
    for element in graph.iter(kind):
        values = defaults | {data.get("key"): data.text for data in element.findall("data")}
        for cell in element.findall("attvalues/*"):
            values[cell.get("for", cell.get("id"))] = cell.get("value")
        record = {titles.get(key) or str(key): value for key, value in values.items()}
        if "label" in record and "label" in element.attrib:  # a class, beside the display name
            record.setdefault("name", element.attrib.pop("label"))
        records.append(record | element.attrib)
    return records
