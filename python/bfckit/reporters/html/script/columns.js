// Reads what columns.py packs.

async function inflate(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** Exact 64-bit values, which an address needs. */
export async function readWords(planes, count) {
  const bytes = new Uint8Array(8 * count);
  for (const [rank, text] of planes.entries()) {
    const plane = text ? await inflate(text) : [];
    for (let i = 0; i < plane.length; i++) bytes[8 * i + rank] = plane[i];
  }
  return new BigUint64Array(bytes.buffer);
}

export async function readNumbers(planes, count) {
  if (!planes) return null;
  const halves = new Int32Array((await readWords(planes, count)).buffer);
  const numbers = new Float64Array(count);
  for (let i = 0; i < count; i++) numbers[i] = halves[2 * i + 1] * 2 ** 32 + (halves[2 * i] >>> 0);
  return numbers;
}

/** Turns steps back into values, in place. */
export function addUp(steps) {
  for (let i = 1; i < steps?.length; i++) steps[i] += steps[i - 1];
  return steps;
}

/** Each kind of label that the data has, as codes and the names that they stand for. */
export async function readLabels(data) {
  const labels = {};
  for (const kind of ["op", "shape", "type"].filter((each) => data[each])) {
    const names = JSON.parse(new TextDecoder().decode(await inflate(data[kind].names)));
    labels[kind] = { names, codes: await readNumbers(data[kind].codes, data.count) };
  }
  return labels;
}

export async function readRegions(data) {
  const address = await readWords(data.address, data.count);
  const first = await readNumbers(data.first, data.count);
  const size = await readNumbers(data.size, data.count);
  return Array.from(address, (base, i) => ({ address: base, first: first[i], size: size?.[i] }));
}
