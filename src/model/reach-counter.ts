/**
 * Counts how many nodes of a graph can be reached from each of many starts. A search from each start would cost the whole
 * graph every time. Here each start is one bit of a number, and one pass in dependency order carries 32 of them at once.
 */
export class ReachCounter {
  static readonly AT_ONCE = 32;

  /** Each node's place in an order in which every link points forwards, unless it closes a cycle. */
  private readonly places: Int32Array;
  /** The links by place: those from place `p` are `targets[firstLinks[p]]` up to `targets[firstLinks[p + 1]]`. */
  private readonly firstLinks: Int32Array;
  private readonly targets: Int32Array;

  /** `links[node]` are the nodes that it leads to. */
  constructor(links: readonly (readonly number[])[]) {
    const order = dependencyOrder(links);
    this.places = new Int32Array(links.length);
    for (const [place, node] of order.entries()) this.places[node] = place;
    this.firstLinks = new Int32Array(links.length + 1);
    this.targets = new Int32Array(links.reduce((sum, { length }) => sum + length, 0));
    let count = 0;
    order.forEach((node, place) => {
      for (const target of links[node] ?? []) this.targets[count++] = this.places[target] ?? 0;
      this.firstLinks[place + 1] = count;
    });
  }

  /** For each start, how many other nodes it leads to. */
  count(starts: readonly number[]): number[] {
    const reachedBy = new Int32Array(this.places.length);
    const places = starts.map((start) => this.places[start] ?? 0);
    for (const [bit, place] of places.entries()) reachedBy[place] = 1 << bit;
    for (let from = Math.min(...places); from < reachedBy.length; ) from = this.spread(reachedBy, from);
    // Few different sets of starts occur, so the nodes are counted by set first.
    const nodesBySet = new Map<number, number>();
    for (const set of reachedBy) if (set !== 0) nodesBySet.set(set, (nodesBySet.get(set) ?? 0) + 1);
    const sets = [...nodesBySet];
    return starts.map((_, bit) => sets.reduce((sum, [set, nodes]) => sum + ((set >>> bit) & 1) * nodes, -1));
  }

  /** Passes each node's bits along its links. Gives the place to go back to if a cycle brought news to an earlier node. */
  private spread(reachedBy: Int32Array, from: number): number {
    const { firstLinks, targets } = this;
    let again = reachedBy.length;
    for (let place = from; place < reachedBy.length; place++) {
      const bits = reachedBy[place] ?? 0;
      const end = bits === 0 ? 0 : (firstLinks[place + 1] ?? 0);
      for (let link = firstLinks[place] ?? 0; link < end; link++) {
        const target = targets[link] ?? 0;
        const known = reachedBy[target] ?? 0;
        if (target < place && (known | bits) !== known) again = Math.min(again, target);
        reachedBy[target] = known | bits;
      }
    }
    return again;
  }
}

/** The reverse of the order in which a depth-first search leaves the nodes. It has its own stack, as chains can be long. */
function dependencyOrder(links: readonly (readonly number[])[]): number[] {
  const left: number[] = [];
  const followed = new Int32Array(links.length).fill(-1);
  for (const root of links.keys()) {
    const path = followed[root] === -1 ? [root] : [];
    for (let node = path.at(-1); node !== undefined; node = path.at(-1)) {
      const index = Math.max(0, followed[node] ?? 0);
      const next = links[node]?.[index];
      followed[node] = index + 1;
      if (next === undefined) left.push(path.pop() ?? node);
      else if (followed[next] === -1) path.push(next);
    }
  }
  return left.reverse();
}
