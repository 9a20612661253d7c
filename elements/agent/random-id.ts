/** Nine letters and digits, which even the strictest chat templates take. `randomUUID` needs a secure page. */
export function randomId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(9)), (byte) => (byte % 36).toString(36)).join('');
}
