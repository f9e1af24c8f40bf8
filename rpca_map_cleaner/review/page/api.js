/** Ask the workbench in Python. The page's own address holds the token. */
export async function ask(action, request = {}) {
  const response = await fetch(action, { method: "POST", body: JSON.stringify(request) }).catch(
    () => {
      throw new Error("rpca-map review has stopped. Start it again and open its new address.");
    },
  );
  if (!response.ok) throw new Error(await response.text());
  const isJson = response.headers.get("Content-Type").startsWith("application/json");
  return isJson ? response.json() : new Uint8Array(await response.arrayBuffer());
}
