const TWO_PLACES = new Intl.NumberFormat("en-US", {
  minimumFractionDigits: 2,
  maximumFractionDigits: 2,
  roundingMode: "halfEven",
  useGrouping: false,
});
const WHOLE = new Intl.NumberFormat("en-US");

/** The same text as `bfckit.format_size`, for the sizes that only the page knows. */
export function formatSize(bytes) {
  if (bytes < 1024) return `${Math.round(bytes)} B`;
  let value = bytes / 1024;
  let power = 0;
  for (; value >= 1023.995 && power < 5; power++) value /= 1024;
  return `${TWO_PLACES.format(value)} ${"KMGTPE"[power]}iB`;
}

export const roundSize = (bytes) => formatSize(bytes).replace(/\.?0+ (?=.iB)/, " ");
export const formatCount = (count) => WHOLE.format(count);
export const counted = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
export const formatAddress = (address) => `0x${address.toString(16)}`;
export const exactSize = (bytes) =>
  bytes < 1024 ? formatSize(bytes) : `${formatSize(bytes)} (${formatCount(BigInt(bytes))} B)`;
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
