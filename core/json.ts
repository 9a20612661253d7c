export type JsonObject = { [key: string]: unknown };

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** `String`, for JSON from outside: that throws on an object with a key called `toString`. */
export function asText(value: unknown): string {
  try {
    return String(value);
  } catch {
    return '[object Object]';
  }
}
