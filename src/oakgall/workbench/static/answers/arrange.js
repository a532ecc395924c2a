// Lay a network out so that no name lies on another, and lines go round the names where they can.
export const NODE = { width: 140, height: 52 }; // px
const CELL = { x: 178, y: 84 };
const ROOM = 1.4; // cells for each node
const ROUNDS = 6;
const BENDS = [0, 70, -70, 130, -130, 200, -200]; // px to the side

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

export function arrange(graph) {
  if (!graph.nodes().length) return;
  graph.layout({ name: "circle", fit: false }).run(); // a start that is always the same
  graph.layout({ name: "cose", animate: false, fit: false, randomize: false }).run();
  const cells = onGrid(graph);
  shortenLines(cells);
  graph.batch(() => cells.forEach(({ node, x, y }) => node?.position({ x, y })));
  bendLines(graph);
}

/** Give each node the nearest free cell of a grid that has the window's shape. */
function onGrid(graph) {
  const nodes = graph.nodes().sort((a, b) => b.degree() - a.degree());
  const shape = (graph.width() / CELL.x) * (CELL.y / graph.height());
  const columns = Math.max(1, Math.round(Math.sqrt(ROOM * nodes.length * shape)));
  const rows = Math.ceil((ROOM * nodes.length) / columns);
  const cells = Array.from({ length: columns * rows }, (_, at) => ({ x: (at % columns) * CELL.x, y: Math.floor(at / columns) * CELL.y }));
  const [free, { x1, y1, w, h }] = [[...cells], nodes.boundingBox()];
  for (const node of nodes) {
    const wanted = { x: ((node.position("x") - x1) / w) * (columns - 1) * CELL.x, y: ((node.position("y") - y1) / h) * (rows - 1) * CELL.y };
    free.sort((a, b) => distance(b, wanted) - distance(a, wanted)).pop().node = node;
  }
  return cells;
}

/** Exchange two cells' nodes wherever that makes their lines shorter. */
function shortenLines(cells) {
  const cellOf = new Map(cells.map((cell) => [cell.node, cell]));
  const partners = new Map(cells.map(({ node }) => [node, node?.neighborhood("node").toArray() ?? []]));
  const length = (cell) => partners.get(cell.node).reduce((sum, partner) => sum + distance(cell, cellOf.get(partner)), 0);
  function exchange(a, b) {
    [a.node, b.node] = [b.node, a.node];
    cellOf.set(a.node, a).set(b.node, b);
  }
  for (let round = 0; round < ROUNDS; round++) {
    cells.forEach((a, at) => {
      for (const b of cells.slice(0, at)) {
        const before = length(a) + length(b);
        exchange(a, b);
        if (length(a) + length(b) >= before) exchange(a, b);
      }
    });
  }
}

/** A line that ran behind a name would seem to end there. */
export function bendLines(graph) {
  const places = graph.nodes().map((node) => node.position());
  for (const edge of graph.edges()) {
    const [from, to] = [edge.source().position(), edge.target().position()];
    const [across, down, length] = [to.x - from.x, to.y - from.y, distance(from, to)];
    const others = places.filter((place) => place !== from && place !== to);
    const hidden = (bend) => {
      const points = Array.from({ length: 19 }, (_, at) => (at + 1) / 20).map((share) => {
        const aside = (2 * share * (1 - share) * bend) / length;
        return { x: from.x + share * across - aside * down, y: from.y + share * down + aside * across };
      });
      return points.filter(({ x, y }) => others.some((place) => 2 * Math.abs(place.x - x) < NODE.width + 8 && 2 * Math.abs(place.y - y) < NODE.height + 8)).length;
    };
    const counts = BENDS.map(hidden);
    edge.style("control-point-distances", BENDS[counts.indexOf(Math.min(...counts))]);
  }
}
