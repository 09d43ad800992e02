/** The first of `stem`, `stem-2`, `stem-3` and so on that is not taken. */
export function freeName(stem: string, isTaken: (name: string) => unknown): string {
  let name = stem;
  for (let count = 2; isTaken(name); count++) name = `${stem}-${count}`;
  return name;
}
