#!/usr/bin/env node
// Creates a small graph and finds a path. Usage: quick_start.mjs [HOST:PORT]
const server = process.argv[2] ?? "127.0.0.1:7312";

async function call(method, request) {
  const response = await fetch(`http://${server}/waypost.v1.${method}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(request),
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(`${reply.code}: ${reply.message}`);
  return reply;
}

await call("GraphService/CreateGraph", {
  header: { graph: "quick-start", replace: true },
  edges: [{ from: 1, to: 2, cost: 1.5 }, { from: 2, to: 3, cost: 2 }, { from: 1, to: 3, cost: 5 }],
  last: true,
});

const { result } = await call("NavigationService/FindPath", {
  graph: "quick-start",
  query: { from: { id: 1 }, to: { id: 3 } },
});
console.log(`cost ${result.cost} via ${result.node_ids.join(" ")}`); // cost 3.5 via 1 2 3
