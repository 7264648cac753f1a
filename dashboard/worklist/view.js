export default function show({ data, parentElement, setTriggerValue }) {
  const make = (tag, parent, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
  const [head, body] = ["thead tr", "tbody"].map((part) => parentElement.querySelector(part));
  const picked = new Set(data.picked);
  head.replaceChildren();
  body.replaceChildren();

  if (data.picks) make("th", head, { className: "pick", ariaLabel: "Select" });
  for (const { key, label, width, kind } of data.columns) {
    const cell = make("th", head, { className: kind });
    cell.style.width = width;
    if (key === data.sort) cell.ariaSort = key === "rank" ? "ascending" : "descending";
    make("button", cell, { textContent: label, onclick: () => setTriggerValue("sorted", key) });
  }
  for (const { id, cells, lead } of data.rows) {
    const row = make("tr", body, { className: lead, onclick: () => setTriggerValue("opened", id) });
    if (id === data.current) row.ariaCurrent = "true";
    if (data.picks) {
      const cell = make("td", row, { className: "pick", onclick: (event) => event.stopPropagation() });
      const onchange = () => {
        picked.has(id) ? picked.delete(id) : picked.add(id);
        setTriggerValue("picked", [...picked]);
      };
      make("input", cell, { type: "checkbox", ariaLabel: "Select", checked: picked.has(id), onchange });
    }
    data.columns.forEach(({ kind }, at) => {
      const cell = make("td", row, { className: kind, title: cells[at] });
      if (kind !== "state") cell.textContent = cells[at];
      else if (cells[at]) make("mark", cell, { className: cells[at], textContent: cells[at] });
    });
  }
  const current = body.querySelector("[aria-current]");
  if (body.dataset.current !== String(data.current)) current?.scrollIntoView({ block: "nearest" });
  body.dataset.current = data.current;

  const onkeydown = (event) => {
    const field = event.composedPath()[0];
    const typing = field.matches?.("textarea, input:not([type=checkbox])");
    if (typing && event.key === "Escape") field.blur();
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const target = { n: "[class*=st-key-note] input", "/": ".st-key-search input" }[event.key];
    if (target) {
      event.preventDefault();
      document.querySelector(target)?.focus();
    } else if (event.key === "x") current?.querySelector("input")?.click();
  };
  // The page keeps one listener, however often the list is drawn.
  document.removeEventListener("keydown", globalThis.gadengineKeys);
  document.addEventListener("keydown", (globalThis.gadengineKeys = onkeydown));
  return () => document.removeEventListener("keydown", onkeydown);
}
