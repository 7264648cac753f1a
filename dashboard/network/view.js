export default function show(component) {
  if (!globalThis.vis) {
    const wait = setTimeout(() => show(component), 10);
    return () => clearTimeout(wait);
  }
  const { data, parentElement, setTriggerValue } = component;
  const canvas = parentElement.querySelector(".canvas");
  const style = getComputedStyle(canvas);
  const ink = style.color;
  const paper = style.getPropertyValue("--st-background-color");
  parentElement.querySelector(".scale").style.background = `linear-gradient(90deg, ${data.heat})`;
  parentElement.querySelector(".hint").hidden = !data.expands;
  for (const [part, shown] of Object.entries(data.legend)) parentElement.querySelector(`.${part}`).hidden = !shown;

  // The network stays on its element between reruns, and the zoom with it.
  const view = (canvas.view ??= create(canvas, parentElement.querySelector(".fit")));
  view.report = setTriggerValue;
  view.network.setOptions({
    nodes: { font: { color: ink, strokeColor: paper, face: style.fontFamily } },
    edges: { font: { color: ink, strokeColor: paper, face: style.fontFamily } },
  });

  const fresh = view.subject !== data.subject;
  if (fresh) view.nodes.clear();
  view.edges.clear();
  const wanted = new Set(data.nodes.map((node) => node.id));
  view.nodes.remove(view.nodes.getIds().filter((id) => !wanted.has(id)));
  view.nodes.update(
    data.nodes.map(({ color, x, y, ...node }) => ({
      ...node,
      ...(view.nodes.get(node.id) ? {} : { x, y }), // one that the user dragged stays put
      color: { background: color, border: node.id === data.selected ? ink : color },
      borderWidth: node.id === data.selected ? 3 : 1,
    })),
  );
  const touches = (edge) => edge.from === data.selected || edge.to === data.selected;
  const few = data.edges.filter(touches).length <= 40;
  view.edges.add(data.edges.map((edge) => (few && touches(edge) ? { ...edge, label: edge.words } : edge)));
  if (fresh) view.network.fit();
  view.subject = canvas.dataset.subject = data.subject;
}

function create(canvas, fitButton) {
  const view = { nodes: new vis.DataSet(), edges: new vis.DataSet() };
  view.network = new vis.Network(canvas, { nodes: view.nodes, edges: view.edges }, {
    physics: false,
    layout: { improvedLayout: false },
    interaction: { tooltipDelay: 120, selectConnectedEdges: false },
    nodes: { chosen: false, font: { size: 16, strokeWidth: 4 } },
    edges: {
      chosen: false,
      smooth: false,
      arrows: { to: { scaleFactor: 0.7 } },
      font: { size: 14, strokeWidth: 4, align: "middle" },
    },
  });
  for (const [event, name] of [["click", "clicked"], ["doubleClick", "expanded"]]) {
    view.network.on(event, ({ nodes }) => nodes.length && view.report(name, nodes[0]));
  }
  fitButton.onclick = () => view.network.fit();
  return view;
}
